import { defineConfig } from 'vite';

// One script and one style sheet with fixed names: the server adds its token to their addresses.
export default defineConfig({
  build: {
    outDir: '../dist/renderer',
    emptyOutDir: true,
    cssCodeSplit: false,
    modulePreload: false,
    chunkSizeWarningLimit: 1000,
    rolldownOptions: { output: { entryFileNames: 'console.js', assetFileNames: 'console[extname]' } },
  },
});
