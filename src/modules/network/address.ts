/** As a URL has it: an IPv6 address goes in brackets. */
export const bracketed = (address: string) => (address.includes(":") ? `[${address}]` : address);

export const unbracketed = (host: string) => host.replace(/^\[(.*)\]$/, "$1");

export const hostAndPort = (address: string, port: number | string) => `${bracketed(address)}:${port}`;

export const portOf = ({ port, protocol }: URL) => Number(port) || (protocol === "http:" ? 80 : 443);

/** One spelling for each IPv6 address. Any other text stays as it is. */
export function plainAddress(address: string): string {
  const url = `http://[${address}]`;
  return URL.canParse(url) ? unbracketed(new URL(url).hostname) : address;
}

export const withoutPassword = (url: string) => url.replace(/(?<=\/\/)[^/]*@/, "");
