// What Linux says of running processes.
import { readFileSync, readdirSync } from 'node:fs';
import { sum } from '../../src/contract/numbers.ts';

const TICKS_PER_S = 100;

/** Empty for a process that has gone. */
function fact(pid: number, name: string) {
  try {
    return readFileSync(`/proc/${pid}/${name}`, 'utf8');
  } catch {
    return '';
  }
}

/** From the state on; the name before it may hold spaces. */
const statOf = (pid: number) =>
  fact(pid, 'stat')
    .replace(/^.*\) /s, '')
    .split(' ');

export const isRunning = (pid: number) => !['', 'Z'].includes(statOf(pid)[0]);

export function descendantsOf(pid: number, command = /./): number[] {
  const parents = readdirSync('/proc')
    .map(Number)
    .filter(Boolean)
    .map((other) => [other, Number(statOf(other)[1])]);
  const below = (parent: number): number[] =>
    parents.filter(([, its]) => its === parent).flatMap(([child]) => [child, ...below(child)]);
  return below(pid).filter((child) => command.test(fact(child, 'cmdline')));
}

export const familyOf = (pid: number) => [pid, ...descendantsOf(pid)];

const statusMb = (pids: number[], fields: string) =>
  sum(
    pids
      .flatMap((pid) => [...fact(pid, 'status').matchAll(new RegExp(`^(?:${fields}):\\s+(\\d+)`, 'gm'))])
      .map(([, kb]) => Number(kb) / 1024),
  );

export const residentMb = (pids: number[]) => statusMb(pids, 'VmRSS');

/** Without the pages of mapped files: the kernel drops those as it likes, which could hide a leak. */
export const allocatedMb = (pids: number[]) => statusMb(pids, 'RssAnon|RssShmem|VmSwap');

/** Their own, and that of their children that have ended. */
export const cpuSeconds = (pids: number[]) =>
  sum(pids.flatMap((pid) => statOf(pid).slice(11, 15).map(Number))) / TICKS_PER_S;
