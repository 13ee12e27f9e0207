// Starts Swagger UI over this server's specification.

document.documentElement.classList.toggle("dark-mode", matchMedia("(prefers-color-scheme: dark)").matches);

Reflect.get(
  window,
  "SwaggerUIBundle",
)({
  dom_id: "#reference",
  url: new URL("../openapi.yaml", import.meta.url).href,
  validatorUrl: null,
  deepLinking: true,
  tryItOutEnabled: true,
  // The highlighter makes a node of every number in a reply.
  syntaxHighlight: false,
});
