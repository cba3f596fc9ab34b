/** The value of a kernel parameter as dracut reads it: the last one counts, and a bare name is on. */
function isOn(words: string[], name: string): boolean | undefined {
  const word = words.findLast((one) => one === name || one.startsWith(`${name}=`));
  return word === undefined ? undefined : !/^[^=]*=["']?(0|no|off)["']?$/.test(word);
}

/**
 * Why a boot of a CSM node with these parameters would lose data. Undefined if it would not.
 * Only a boot that fetches its image, as one from the network does, wipes unless it is told not to.
 */
export function whyItWipes(parameters: string, isFromNetwork: boolean): string | undefined {
  const words = parameters.trim().split(/\s+/);
  const keeps = isOn(words, "metal.no-wipe");
  const fetches = isFromNetwork || words.some((word) => /^metal\.server=./.test(word));
  if (keeps === false) return "metal.no-wipe is off";
  if (keeps === undefined && fetches) return "metal.no-wipe is not set";
  return isOn(words, "rd.live.overlay.reset") ? "rd.live.overlay.reset is on" : undefined;
}
