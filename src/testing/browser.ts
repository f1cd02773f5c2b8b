import { execFileSync } from "node:child_process";
import { chromium } from "playwright-core";

/** Starts the Chromium named by CHROMIUM_PATH, or else the one on the PATH. */
export function launchChromium() {
  const onPath = () => execFileSync("sh", ["-c", "command -v chromium || command -v chromium-browser"]);
  return chromium.launch({ executablePath: process.env.CHROMIUM_PATH ?? onPath().toString().trim() });
}
