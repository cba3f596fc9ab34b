/** The value kept under `key`, made on first use. */
export function getOrCreate<K, V>(memory: Map<K, V>, key: K, make: () => NoInfer<V>): V {
  if (!memory.has(key)) memory.set(key, make());
  return memory.get(key) as V;
}
