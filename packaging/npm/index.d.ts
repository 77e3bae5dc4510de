/** The path of the native `tackroom` binary for this machine. Throws, with the remedy, if there is none. */
export function binaryPath(): string;
