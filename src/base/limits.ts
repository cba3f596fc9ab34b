const MiB = 1024 * 1024;

export const LIMITS = {
  playbookBytes: 2 * MiB,
  depth: 64,
  inventoryBytes: 64 * MiB,
  hosts: 100_000,
  editedFileBytes: 16 * MiB,
  /** All the files that a run copies for another machine to send. */
  copiedBytes: 8 * MiB,
  outputBytes: 4 * MiB,
  /** A listing that a module reads and sifts, such as the process table. */
  listingBytes: 128 * MiB,
  /** What one task keeps on one host, as JSON, and what all the tasks of a run keep. */
  resultBytes: 64 * MiB,
  runResultBytes: 512 * MiB,
  taskSeconds: 600,
} as const;

export function formatBytes(bytes: number): string {
  if (bytes < 1024) return `${bytes} bytes`;
  const power = Math.min(4, Math.floor(Math.log2(bytes) / 10));
  return `${Math.round((bytes / 1024 ** power) * 10) / 10} ${"KMGT"[power - 1]}iB`;
}
