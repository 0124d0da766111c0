appId: app.cutline.console
productName: Cutline
artifactName: ${name}-${version}-${os}-${arch}.${ext}
directories:
  output: release
  buildResources: src/electron/packaging
icon: src/electron/packaging/icon.svg
beforePack: src/electron/packaging/before-pack.mjs
publish: null
# A deb must name a home page, and Cutline has none.
extraMetadata:
  homepage: https://cutline.invalid

# Every native module comes built for Node-API, which serves Node and Electron alike.
npmRebuild: false
files:
  - dist/**
  - '!dist/{launcher,electron/packaging}/**'
  - '!**/*.map'
  - '!node_modules/@stdlib/*/{dist,docs,include,src}/**'
  - '!node_modules/better-sqlite3/{deps,src}/**'
  - '!node_modules/onnxruntime-node/bin/*/*/!(${arch})/**'
  # The helpers load the Node build and its plain WebAssembly; the page loads the WebGPU bundle and its own.
  - '!node_modules/onnxruntime-web/{docs,lib}/**'
  - '!node_modules/onnxruntime-web/dist/!(ort.node.min.js|ort.node.min.mjs|ort-wasm-simd-threaded.mjs|ort-wasm-simd-threaded.wasm|ort.webgpu.bundle.min.mjs|ort-wasm-simd-threaded.asyncify.wasm)'
# The system cannot load a library or start a program from inside the archive.
asarUnpack:
  - node_modules/{better-sqlite3,onnxruntime-node,node-webcam,@serialport/bindings-cpp}/**

electronFuses:
  # The helpers are forked, which needs this one on.
  runAsNode: true
  enableNodeOptionsEnvironmentVariable: false
  enableNodeCliInspectArguments: false
  enableEmbeddedAsarIntegrityValidation: true
  onlyLoadAppFromAsar: true
  grantFileProtocolExtraPrivileges: false
  resetAdHocDarwinSignature: true

# Each system's `files` starts with the models: a list with only exclusions would take in the whole checkout.
win:
  target: { target: nsis, arch: [x64] }
  files:
    - models/*.onnx
    - '!node_modules/onnxruntime-node/bin/*/!(win32)/**'
    - '!node_modules/better-sqlite3/prebuilds/!(win32-${arch}.node)'
    - '!node_modules/@serialport/bindings-cpp/prebuilds/!(win32-${arch})/**'
  extraResources: &ffmpeg
    - from: vendor/ffmpeg-${os}-${arch}
      to: ffmpeg
nsis:
  oneClick: true
  perMachine: false
  deleteAppDataOnUninstall: false

mac:
  target: { target: dmg, arch: [arm64, x64] }
  category: public.app-category.utilities
  entitlements: src/electron/packaging/entitlements.plist
  entitlementsInherit: src/electron/packaging/entitlements.plist
  extendInfo:
    NSCameraUsageDescription: Cutline watches the field through the cab camera to find the edge of the crop.
  files:
    - models/*.onnx
    - '!node_modules/onnxruntime-node/bin/*/!(darwin)/**'
    - '!node_modules/better-sqlite3/prebuilds/!(darwin-${arch}.node)'
    - '!node_modules/@serialport/bindings-cpp/prebuilds/!(darwin-*)/**'
  extraResources: *ffmpeg

linux:
  target: { target: deb, arch: [x64, arm64] }
  category: Utility
  maintainer: Cutline
  # The command line takes the name `cutline`.
  executableName: cutline-console
  files:
    - models/*.onnx
    - '!node_modules/onnxruntime-node/bin/*/!(linux)/**'
    - '!node_modules/better-sqlite3/prebuilds/!(linux-${arch}.node)'
    - '!node_modules/@serialport/bindings-cpp/prebuilds/!(linux-${arch})/**'
deb:
  # Added to the packages that Electron needs, which `depends` would replace.
  fpm: [--depends, 'ffmpeg (>= 7:5.1)', --depends, fswebcam]
