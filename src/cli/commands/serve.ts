import { Option, type Command } from "commander";
import type { ServeOptions, Service } from "../../service/index.js";
import { threadsFlag, wholeNumber } from "../flags.js";
import { notify, print } from "../terminal.js";

interface Flags extends Pick<ServeOptions, "data" | "host" | "port" | "logLevel"> {
  retrainEvery?: number;
}

/** Adds `serve`, and `backup` for its data folder. */
export function addServeCommand(program: Command): void {
  program
    .command("serve")
    .description("answer over HTTP, take new orders, and show the shop's page")
    .argument("[model]", "a file written by `train`; needed at the first start")
    .requiredOption("--data <dir>", "the folder that holds everything the service knows")
    .option("--host <address>", "the address to listen on (default: 127.0.0.1)")
    .option("--port <n>", "the port to listen on; 0 picks a free one (default: 8080)", wholeNumber(0, 65535))
    .option("--retrain-every <hours>", "retrain whenever the model is this old", Number)
    .addOption(new Option("--log-level <level>", "(default: info)").choices(["debug", "info", "error", "silent"]))
    .addOption(threadsFlag())
    .addHelpText(
      "after",
      "\nEnvironment:\n  BASKETCAST_API_KEY         the key for /v1 (default: one kept in the data folder)\n" +
        "  BASKETCAST_SHOPIFY_SECRET  turns Shopify's webhooks on",
    )
    .action((model: string | undefined, { retrainEvery, ...flags }: Flags) =>
      serveUntilStopped({ ...flags, model, retrainEveryHours: retrainEvery }, ({ url, keyFile }) =>
        print(`Serving ${url}${keyFile ? ` with the key in ${keyFile}` : ""}`),
      ),
    );

  program
    .command("backup")
    .description("copy a data folder, also while it is being served")
    .argument("<dir>", "the folder given to `serve` as --data")
    .argument("<target>", "a new folder, which `serve` can then use")
    .action(async (data: string, target: string) => {
      await (await import("../../service/store/backup.js")).backup(data, target);
      notify(`Copied ${data} to ${target}.`);
    });
}

/** Serves the simulated shop until Ctrl+C. Its key is made for this run and guards nothing real, so it is shown. */
export async function serveDemo(model: string, data: string, port = 0): Promise<void> {
  const key = (await import("node:crypto")).randomBytes(12).toString("hex");
  return serveUntilStopped({ model, data, port, key, logLevel: "error" }, ({ url }) =>
    print(`\nOpen the shop's page, and press Ctrl+C here when you are done:\n\n  ${url}/#key=${key}\n`),
  );
}

async function serveUntilStopped(options: ServeOptions, announce: (service: Service) => void): Promise<void> {
  const service = await (await import("../../service/serve.js")).serve(options);
  // The handlers stay: without them, the clean-up of a file being written would end the process on a signal.
  const stopped = new Promise((resolve) => process.on("SIGINT", resolve).on("SIGTERM", resolve));
  announce(service);
  await stopped;
  await service.close();
}
