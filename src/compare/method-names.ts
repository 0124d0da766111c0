// Apart from the methods themselves, so that the command line can list them without loading them.
export const METHOD_NAMES = [
  'teach',
  'general',
  'wscas',
  'ipc',
  'fcn8s',
  'deeplab-line',
  'deeplab-line-128',
  'deeplab-line-512',
  'deeplab-line-no-decoder',
  'deeplab-line-128-no-decoder',
  'deeplab-line-512-no-decoder',
  'multi-roi',
] as const;
export type MethodName = (typeof METHOD_NAMES)[number];
