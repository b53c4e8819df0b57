import assert from "node:assert/strict";
import { setImmediate as pause } from "node:timers/promises";
import { uploadAll } from "./uploads.mjs";

const waiting = [];
const urls = uploadAll(["a", "b"], (file) => new Promise((resolve) => waiting.push(() => resolve("/" + file))));
await pause();
assert.equal(waiting.length, 2, "the files are not sent at once");
waiting.reverse().forEach((finish) => finish());
assert.deepEqual(await urls, ["/a", "/b"]);
await assert.rejects(uploadAll(["a"], () => Promise.reject(new Error("full"))), /full/);
