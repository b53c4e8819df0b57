// An editor, built on the official ACP SDK, that plays the steps it is given and
// prints a line of JSON for each answer, update and request for permission.
//
// usage: node editor.mjs SDK-FILE STEPS-AS-JSON PROGRAM ARGUMENT...
import { spawn } from "node:child_process";
import { once } from "node:events";
import { Readable, Writable } from "node:stream";
import { pathToFileURL } from "node:url";

const [sdk, steps, program, ...args] = process.argv.slice(2);
const acp = await import(pathToFileURL(sdk));
const agent = spawn(program, args, { stdio: ["pipe", "pipe", "inherit"] });
const print = (record) => console.log(JSON.stringify(record));

let step, sessionId;
await acp
  .client({ name: "editor" })
  .onNotification("session/update", ({ params, agent }) => {
    print({ update: params.update });
    if (params.update.sessionUpdate === step.cancelOn) agent.notify("session/cancel", { sessionId });
  })
  .onRequest("session/request_permission", ({ params }) => {
    print({ permission: params });
    return { outcome: step.choose ? { outcome: "selected", optionId: step.choose } : { outcome: "cancelled" } };
  })
  .connectWith(acp.ndJsonStream(Writable.toWeb(agent.stdin), Readable.toWeb(agent.stdout)), async (connection) => {
    for (step of [{ method: "initialize", params: { protocolVersion: acp.PROTOCOL_VERSION } }, ...JSON.parse(steps)]) {
      try {
        const result = await connection.request(step.method, { sessionId, ...step.params });
        sessionId = result?.sessionId ?? sessionId;
        print({ method: step.method, result });
      } catch (error) {
        print({ method: step.method, error: { code: error.code, message: error.message } });
      }
    }
  });
agent.stdin.end();
[process.exitCode] = await once(agent, "exit");
