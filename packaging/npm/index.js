import { createRequire } from "node:module";

const require = createRequire(import.meta.url);

/**
 * The path of the native `tackroom` binary for this machine.
 *
 * @returns {string}
 */
export function binaryPath() {
  const platform = `${process.platform}-${process.arch}`;
  const name = `tackroom-${platform}`;

  /** @type {string[]} */
  const built = Object.keys(require("./package.json").optionalDependencies);
  if (!built.includes(name)) {
    throw new Error(
      `tackroom has no binary for ${platform}. There are: ${built.join(", ")}.\n` +
        "  fix: build it with `cargo install --locked tackroom-cli`",
    );
  }

  try {
    return require.resolve(`${name}/${process.platform === "win32" ? "tackroom.exe" : "tackroom"}`);
  } catch (cause) {
    throw new Error(
      `the package ${name}, which holds tackroom's binary, is not installed.\n` +
        "  fix: install tackroom again on this machine, without `--omit=optional`",
      { cause },
    );
  }
}
