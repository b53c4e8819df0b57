import assert from "node:assert/strict";
import { sorted } from "./versions.mjs";

const versions = ["1.10.0", "10.0.0", "1.2.10", "2.0.0", "1.2.9"];
assert.deepEqual(sorted(versions), ["1.2.9", "1.2.10", "1.10.0", "2.0.0", "10.0.0"]);
assert.equal(versions[0], "1.10.0");
