// Starts Swagger UI over this server's specification.

const BINARY = "application/vnd.solverd.i64le";

document.documentElement.classList.toggle("dark-mode", matchMedia("(prefers-color-scheme: dark)").matches);

/**
 * The specification is written for generated clients. This page sends its requests to the server that it
 * came from, under whatever prefix, and offers the replies' other formats too.
 * @param {{servers: object[], components: {responses: Record<string, Record<string, object>>}}} specification
 */
function adapt(specification) {
  specification.servers = [{ url: new URL("../..", import.meta.url).href.replace(/\/$/, "") }];
  for (const response of Object.values(specification.components.responses)) {
    if (response.content) Object.assign(response.content, response["x-other-formats"]);
  }
  return specification;
}

/** @param {(specification: object) => void} update */
const updateJsonSpec = (update) => (/** @type {Parameters<typeof adapt>[0]} */ specification) =>
  update(adapt(specification));

/** @typedef {{value: string, pathMethod: string[]}} TypeChange */
/**
 * The parts of Swagger UI's state that hold the body of a request.
 * @typedef {object} System
 * @property {{requestContentType: (...pathMethod: string[]) => string}} oas3Selectors
 * @property {Record<"setRequestBodyValue" | "setRetainRequestBodyValueFlag", (change: object) => void>} oas3Actions
 */

/**
 * Swagger UI keeps a body that the user gave when its type is changed. A file is no text, and text is no file.
 * @param {(change: TypeChange) => void} setType @param {System} system
 */
const setRequestContentType = (setType, system) => (/** @type {TypeChange} */ change) => {
  const { value, pathMethod } = change;
  const before = system.oas3Selectors.requestContentType(...pathMethod);
  if ((before === BINARY) !== (value === BINARY)) {
    system.oas3Actions.setRetainRequestBodyValueFlag({ value: false, pathMethod });
    system.oas3Actions.setRequestBodyValue({ value: undefined, pathMethod });
  }
  return setType(change);
};

const startSwagger = Reflect.get(window, "SwaggerUIBundle");
const statePlugins = {
  spec: { wrapActions: { updateJsonSpec } },
  oas3: { wrapActions: { setRequestContentType } },
};

startSwagger({
  dom_id: "#reference",
  url: new URL("../../openapi.yaml", import.meta.url).href,
  plugins: [{ statePlugins }],
  validatorUrl: null,
  deepLinking: true,
  tryItOutEnabled: true,
  // The highlighter makes a node of every number in a reply.
  syntaxHighlight: false,
});
