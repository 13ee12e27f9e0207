// Creates a Wrong Queue and queries it, through openapi-fetch and the types of openapi-typescript.

import createClient from "openapi-fetch";
import type { paths } from "./schema";

async function main(baseUrl: string, token: string) {
  const client = createClient<paths>({ baseUrl, headers: { Authorization: `Bearer ${token}` } });

  const created = await client.POST("/v1/wrong-queue/instances", { body: { pops: 2, indices: [2, 5] } });
  if (created.error) throw new Error(created.error.detail);

  const { data, error } = await client.POST("/v1/wrong-queue/instances/{id}/queries", {
    params: { path: { id: created.data.id } },
    body: { queries: [3, 2 ** 52], pops: [1, 2] },
  });
  if (error) throw new Error(error.detail);
  const answers: number[] = data.answers;
  console.log(answers.join(" "));
}

main(process.argv[2], process.argv[3]);
