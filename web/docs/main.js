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
 * The parts of Swagger UI that this page uses.
 * @typedef {object} System
 * @property {{createElement: (component: unknown, props: object, ...children: unknown[]) => unknown}} React
 * @property {(name: string, isConnected: boolean) => unknown} getComponent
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

/**
 * Shows and saves a reply as it was sent. Swagger UI would lay JSON out afresh, which rounds integers
 * above 2^53, and would decode a binary reply as text.
 * @param {unknown} Original @param {System} system
 */
function responseBody(Original, { React, getComponent }) {
  return (/** @type {{content: string | Blob, contentType?: string}} */ props) => {
    const { content, contentType } = props;
    if (contentType === BINARY) {
      const headers = { "content-disposition": "attachment; filename=response.bin" };
      return React.createElement(Original, { ...props, headers });
    }
    if (!contentType?.includes("json")) return React.createElement(Original, props);
    const options = { fileName: "response.json", downloadable: true, canCopy: true };
    const heading = React.createElement("h5", {}, "Response body");
    const body = React.createElement(getComponent("HighlightCode", true), options, content);
    return React.createElement("div", {}, heading, body);
  };
}

/**
 * Swagger UI calls a status "Undocumented" unless it is listed by itself, but errors are listed as 4XX and 5XX.
 * @param {unknown} Original @param {System} system
 */
function liveResponse(Original, { React }) {
  return (/** @type {{response: Map<string, unknown>}} */ props) => {
    const isError = Number(props.response.get("status")) >= 400;
    const response = isError ? props.response.set("notDocumented", false) : props.response;
    return React.createElement(Original, { ...props, response });
  };
}

const startSwagger = Reflect.get(window, "SwaggerUIBundle");
const statePlugins = {
  spec: { wrapActions: { updateJsonSpec } },
  oas3: { wrapActions: { setRequestContentType } },
};

startSwagger({
  dom_id: "#reference",
  url: new URL("../../openapi.yaml", import.meta.url).href,
  plugins: [{ statePlugins, wrapComponents: { responseBody, liveResponse } }],
  validatorUrl: null,
  deepLinking: true,
  tryItOutEnabled: true,
  // The highlighter makes a node of every number in a reply.
  syntaxHighlight: false,
});
