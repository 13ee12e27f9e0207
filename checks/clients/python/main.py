"""Creates a Wrong Queue and queries it, through the client of OpenAPI Generator's `python`."""

import sys
import typing

import solverd  # type: ignore[import-not-found]

configuration = solverd.Configuration(host=sys.argv[1], access_token=sys.argv[2])
api = solverd.WrongQueueApi(solverd.ApiClient(configuration))

created = api.create_wrong_queue(solverd.WrongQueueInstance(pops=2, indices=[2, 5]))
reply = api.query_wrong_queue(created.id, solverd.WrongQueueQueries(queries=[3, 2**53 + 1], pops=[1, 2]))

declared = typing.get_type_hints(solverd.Answers)["answers"]
assert typing.get_origin(declared) is list and typing.get_args(declared) == (int,), declared
print(*reply.answers)
