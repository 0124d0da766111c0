import { Option, type Command } from 'commander';
import { addCommand, dataDirOption, jsonOption } from './options.ts';

export function addDoctorCommand(program: Command): void {
  addCommand(program, 'doctor', 'check the camera, ffmpeg, back ends, disk and receiver, and say what to mend', [
    new Option('--bundle <file>', 'also write a .zip to send for help, without video or positions'),
    dataDirOption(),
    jsonOption(),
  ]).action(async (options) => (await import('./doctor.ts')).doctor(options));
}
