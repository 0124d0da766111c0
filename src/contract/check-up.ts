/** How one thing that Cutline needs is doing. A `note` does not stop guidance; a `fault` needs mending. */
export interface Finding {
  readonly subject: 'camera' | 'ffmpeg' | 'back ends' | 'disk' | 'settings' | 'receiver';
  readonly state: 'good' | 'note' | 'fault';
  readonly found: string;
  readonly remedy?: string;
}
