// Creates a Wrong Queue and queries it, through the client of OpenAPI Generator's `typescript-fetch`.

import { Configuration, WrongQueueApi } from "./client";

async function main(basePath: string, accessToken: string) {
  const api = new WrongQueueApi(new Configuration({ basePath, accessToken }));
  const { id } = await api.createWrongQueue({ wrongQueueInstance: { pops: 2, indices: new Set([2, 5]) } });
  const batch = { queries: [3, 2 ** 52], pops: [1, 2] };
  const reply = await api.queryWrongQueue({ id, wrongQueueQueries: batch });
  const answers: number[] = reply.answers;
  console.log(answers.join(" "));
}

main(process.argv[2], process.argv[3]);
