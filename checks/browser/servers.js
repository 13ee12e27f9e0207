// Real servers on loopback, and a proxy in front of one that delays or fails chosen requests.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import http from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** @typedef {import("node:test").TestContext} Test */
/** Deals with a request in the server's place. @typedef {(response: http.ServerResponse, forward: () => void) => void} Handler */

const BINARY = process.env.CHECKED_BINARY ?? join(import.meta.dirname, "../../target/release/solverd");
const PREFIX = "/tools/solverd/";

/** How long a browser may take over one step. A loaded machine is many times slower than a quiet one. */
export const STEP_TIMEOUT_MS = 15_000;

/** @param {string} program */
export const pathOf = (program) =>
  execFileSync("sh", ["-c", `command -v ${program}`], { encoding: "utf8" }).trim();

/** A folder that lasts as long as the test. @param {Test} t */
export async function temporaryFolder(t) {
  const folder = await mkdtemp(join(tmpdir(), "solverd-browser-"));
  t.after(() => rm(folder, { recursive: true }));
  return folder;
}

/**
 * Starts a server with an empty store.
 * @param {Test} t @param {string[]} flags @returns {Promise<string>} Its root.
 */
export async function startServer(t, ...flags) {
  const store = await temporaryFolder(t);
  const server = spawn(BINARY, ["--listen", "127.0.0.1:0", "--store", store, ...flags], { env: {} });
  t.after(() => server.kill("SIGKILL"));
  let log = "";
  return new Promise((resolve, reject) => {
    server.on("error", reject).on("exit", () => reject(new Error(`solverd did not start:\n${log}`)));
    server.stderr.on("data", (chunk) => {
      const bound = /listening on (http:\/\/[\d.:]+)\s/.exec((log += chunk));
      if (bound) resolve(`${bound[1]}/`);
    });
  });
}

/** Stores an instance, and gives its id. @param {string} root @param {string} problem @param {unknown} instance */
export async function create(root, problem, instance, headers = {}) {
  const body = JSON.stringify(instance);
  const reply = await fetch(`${root}v1/${problem}/instances`, { method: "POST", body, headers });
  return /** @type {string} */ ((await reply.json()).id);
}

/** The content of each stored instance. @param {string} root @param {string} problem */
export async function storedIn(root, problem) {
  const get = async (path = "") => (await fetch(`${root}v1/${problem}/instances${path}`)).json();
  const { instances } = await get();
  return Promise.all(instances.map((/** @type {{id: string}} */ { id }) => get(`/${id}/values`)));
}

/** Serves a server under a path prefix, and nothing outside it. Patterns match `METHOD path`, less the prefix. */
export class FaultyProxy {
  /** The address of the prefix. */
  root = "";
  /** What it has been asked for, and with how large a body. @type {{path: string, size: number}[]} */
  requests = [];
  /** @type {Set<{pattern: RegExp, handle: Handler}>} */
  #rules = new Set();

  /** @param {string} upstream The root of the server. It may be changed. */
  constructor(upstream) {
    this.upstream = upstream;
  }

  /** @param {Test} t @param {string} upstream */
  static async start(t, upstream) {
    const proxy = new FaultyProxy(upstream);
    const server = http.createServer((request, response) => proxy.#serve(request, response));
    await once(server.listen(0, "127.0.0.1"), "listening");
    t.after(() => server.close().closeAllConnections());
    const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
    proxy.root = `http://127.0.0.1:${port}${PREFIX}`;
    return proxy;
  }

  /**
   * Keeps matching requests waiting. `stop` lets later ones through, and `release` the waiting ones too.
   * @param {RegExp} pattern
   */
  hold(pattern) {
    /** @type {(() => void)[]} */
    const waiting = [];
    const { stop, met } = this.#add(pattern, (_, forward) => waiting.push(forward));
    const release = () => {
      stop();
      for (const forward of waiting.splice(0)) forward();
    };
    return { met, stop, release };
  }

  /** Refuses matching requests as the server would. @param {RegExp} pattern @param {number} status @param {string} cause */
  refuse(pattern, status, cause) {
    return this.#add(pattern, (response) => {
      response.writeHead(status, { "content-type": "application/problem+json" });
      response.end(JSON.stringify({ status, cause, detail: cause }));
    });
  }

  /** Breaks the connections of matching requests. @param {RegExp} pattern */
  cut(pattern) {
    return this.#add(pattern, (response) => response.destroy());
  }

  /** Answers as a proxy does whose server is down. */
  loseServer() {
    return this.#add(/./, (response) =>
      response.writeHead(502, { "content-type": "text/html" }).end("Bad Gateway"),
    );
  }

  /** Answers matching requests as a proxy does that wants its user to log in. @param {RegExp} pattern */
  askToLogIn(pattern) {
    return this.#add(pattern, (response) =>
      response.writeHead(200, { "content-type": "text/html" }).end("<h1>Please log in</h1>"),
    );
  }

  /** `met` settles when a request has matched. @param {RegExp} pattern @param {Handler} handle */
  #add(pattern, handle) {
    const rule = { pattern, handle };
    const met = new Promise((resolve) => {
      rule.handle = (response, forward) => resolve(handle(response, forward));
    });
    this.#rules.add(rule);
    return { met, stop: () => void this.#rules.delete(rule) };
  }

  /** @param {http.IncomingMessage} request @param {http.ServerResponse} response */
  #serve(request, response) {
    const { url = "", method, headers } = request;
    if (!url.startsWith(PREFIX)) return response.writeHead(404).end();
    const path = url.slice(PREFIX.length);
    this.requests.push({ path, size: Number(headers["content-length"] ?? 0) });
    const forward = () => {
      if (response.destroyed) return;
      const forwarded = http.request(this.upstream + path, { method, headers }, (reply) => {
        reply.pipe(response.writeHead(reply.statusCode ?? 502, reply.headers));
      });
      request.pipe(forwarded.on("error", () => response.destroy()));
    };
    const rule = [...this.#rules].find(({ pattern }) => pattern.test(`${method} ${path}`));
    return rule ? rule.handle(response, forward) : forward();
  }
}
