import { helpWith } from "../../runtime/threads.js";
import { cutsOf } from "./replay.js";

await helpWith(cutsOf, ({ examples }) => examples.features.pages.map(({ buffer }) => buffer as ArrayBuffer));
