import { execFileSync } from "node:child_process";
import { chromium } from "playwright-core";

/** Starts the Chromium that is on the PATH, without a window. */
export function launchChromium() {
  return chromium.launch({
    executablePath: execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--no-first-run",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
    ],
  });
}
