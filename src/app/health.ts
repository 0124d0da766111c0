import type { CabConsole } from './cab-console.ts';

export class Health {
  constructor(_cab: CabConsole, _dataDir: string) {}
  async checkUp(): Promise<unknown> {
    return [];
  }
  async supportBundle(): Promise<Uint8Array> {
    return new Uint8Array();
  }
  async close(): Promise<void> {}
}
