import assert from "node:assert/strict";
import { Cache } from "./cache.mjs";

const cache = new Cache(2);
cache.set("a", 0);
cache.set("b", 2);
assert.equal(cache.get("a"), 0);
cache.set("c", 3);
assert.equal(cache.get("b"), undefined);
cache.set("a", 1);
cache.set("d", 4);
assert.deepEqual(["a", "c", "d"].map((key) => cache.get(key)), [1, undefined, 4]);

const unbounded = new Cache();
for (let i = 0; i < 5000; i++) unbounded.set(i, i);
assert.equal(unbounded.get(0), 0);
