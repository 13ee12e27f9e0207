// Starts Swagger UI over this server's specification.

document.documentElement.classList.toggle("dark-mode", matchMedia("(prefers-color-scheme: dark)").matches);

/**
 * The specification is written for generated clients. This page sends its requests to the server that it
 * came from, under whatever prefix, and offers the replies' other formats too.
 * @param {{servers: object[], components: {responses: Record<string, Record<string, object>>}}} specification
 */
function adapt(specification) {
  specification.servers = [{ url: new URL("..", import.meta.url).href.replace(/\/$/, "") }];
  for (const response of Object.values(specification.components.responses)) {
    if (response.content) Object.assign(response.content, response["x-other-formats"]);
  }
  return specification;
}

/** @param {(specification: object) => void} update */
const updateJsonSpec = (update) => (/** @type {Parameters<typeof adapt>[0]} */ specification) =>
  update(adapt(specification));

Reflect.get(
  window,
  "SwaggerUIBundle",
)({
  dom_id: "#reference",
  url: new URL("../openapi.yaml", import.meta.url).href,
  plugins: [{ statePlugins: { spec: { wrapActions: { updateJsonSpec } } } }],
  validatorUrl: null,
  deepLinking: true,
  tryItOutEnabled: true,
  // The highlighter makes a node of every number in a reply.
  syntaxHighlight: false,
});
