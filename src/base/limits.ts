const MiB = 1024 * 1024;

export const LIMITS = {
  playbookBytes: 2 * MiB,
  depth: 64,
  inventoryBytes: 64 * MiB,
  hosts: 100_000,
  editedFileBytes: 16 * MiB,
  outputBytes: 4 * MiB,
  taskSeconds: 600,
} as const;

export function formatBytes(bytes: number): string {
  return bytes >= MiB ? `${Math.round((bytes / MiB) * 10) / 10} MiB` : `${bytes} bytes`;
}
