openapi: 3.1.0
info:
  title: solverd
  version: 0.5.0
  license: {name: MIT OR Apache-2.0, identifier: MIT OR Apache-2.0}
  description: |
    Exact answers to Circus, Wrong Queue and Autotune queries. Create an instance once and query it by
    its id, or send the instance and the queries together to `solve`. The examples that name an id need
    their problem's create example to have been run.

    **Formats.** A body is JSON, text (`text/plain` or `text/csv`) or binary, and may be compressed with
    `Content-Encoding: gzip` or `zstd`. In JSON, a bare array may stand for an instance's list or for
    `queries`. In an object, a number may stand for a list of one, and an array of one for the parameter.
    A parameter that the body leaves out goes in the URL, and one given in both must agree. End text with a
    line break: a table with none is refused, and so is a list from curl or one labelled as a form.

    Answers and `values` come as JSON, text or binary: in the request's format, or JSON for a GET, unless
    `Accept` prefers another. `explain` replies in JSON whatever `Accept` asks.

    **Integers.** Inputs lie within ±10^18, or ±4·10^18 for Autotune, and answers within 64 bits. A client
    that rounds above 2^53, as JavaScript does, can send any `int64` of a request as a string of digits,
    such as `"-12"`, and ask for the same in replies with `integers=string`. The schemas show only the plain
    form, which is what a generated client uses.

    **Conditions.** Under `/v1/{problem}`, a request whose `If-Match` does not list its URL's `ETag` gets 412.
    For a delete, that is the tag of the instance's description.
servers:
  - url: http://localhost:8080
security:
  - {}
  - token: []
tags:
  - name: circus
    description: The least depth at which a performer can start on a temporary rope and swing to the target.
  - name: wrong-queue
    description: The number at an index of the queue 1, 2, 3, … once each pop has deleted the same indices.
  - name: autotune
    description: The shift from a sample to the nearest good frequency, upwards on a tie.
  - name: service
    description: The server itself.

paths:
  /v1/circus/instances:
    post:
      tags: [circus]
      operationId: create_circus
      summary: Build and store an instance
      parameters:
        - {$ref: '#/components/parameters/Target'}
        - {$ref: '#/components/parameters/Integers'}
        - {$ref: '#/components/parameters/Column'}
        - {$ref: '#/components/parameters/Delimiter'}
        - {$ref: '#/components/parameters/Header'}
        - {$ref: '#/components/parameters/Comment'}
        - {$ref: '#/components/parameters/Quotes'}
      requestBody: {$ref: '#/components/requestBodies/CircusInstance'}
      responses:
        '200': {$ref: '#/components/responses/CircusStored'}
        '201': {$ref: '#/components/responses/CircusStored'}
        4XX: {$ref: '#/components/responses/Refused'}
        5XX: {$ref: '#/components/responses/Failed'}
    get:
      tags: [circus]
      operationId: list_circus
      summary: List the stored instances
      parameters: [{$ref: '#/components/parameters/Limit'}, {$ref: '#/components/parameters/After'}]
      responses:
        '200': {$ref: '#/components/responses/Page'}
        4XX: {$ref: '#/components/responses/Refused'}
        5XX: {$ref: '#/components/responses/Failed'}
  /v1/circus/instances/{id}/queries:
    parameters: [{$ref: '#/components/parameters/CircusId'}]
    post:
      tags: [circus]
      operationId: query_circus
      summary: Answer a batch of queries
      parameters:
        - {$ref: '#/components/parameters/Integers'}
        - {$ref: '#/components/parameters/Column'}
        - {$ref: '#/components/parameters/Delimiter'}
        - {$ref: '#/components/parameters/Header'}
        - {$ref: '#/components/parameters/Comment'}
        - {$ref: '#/components/parameters/Quotes'}
      requestBody: {$ref: '#/components/requestBodies/CircusQueries'}
      responses:
        '200': {$ref: '#/components/responses/CircusAnswers'}
        4XX: {$ref: '#/components/responses/Refused'}
        5XX: {$ref: '#/components/responses/Failed'}
    get:
      tags: [circus]
      operationId: get_answers_circus
      summary: Answer a batch that is given in the URL
      parameters:
        - {$ref: '#/components/parameters/CircusQ'}
        - {$ref: '#/components/parameters/Integers'}
        - {$ref: '#/components/parameters/IfNoneMatch'}
      responses:
        '200': {$ref: '#/components/responses/CircusAnswers'}
        '304': {$ref: '#/components/responses/NotModified'}
        4XX: {$ref: '#/components/responses/Refused'}
        5XX: {$ref: '#/components/responses/Failed'}
  /v1/circus/instances/{id}/explain:
    parameters: [{$ref: '#/components/parameters/CircusId'}]
    post:
      tags: [circus]
      operationId: explain_circus
      summary: Show why each answer holds
      parameters:
        - {$ref: '#/components/parameters/Nth'}
        - {$ref: '#/components/parameters/Integers'}
        - {$ref: '#/components/parameters/Column'}
        - {$ref: '#/components/parameters/Delimiter'}
        - {$ref: '#/components/parameters/Header'}
        - {$ref: '#/components/parameters/Comment'}
        - {$ref: '#/components/parameters/Quotes'}
      requestBody: {$ref: '#/components/requestBodies/CircusQueries'}
      responses:
        '200': {$ref: '#/components/responses/CircusExplanations'}
        4XX: {$ref: '#/components/responses/Refused'}
        5XX: {$ref: '#/components/responses/Failed'}
  /v1/circus/instances/{id}/values:
    parameters: [{$ref: '#/components/parameters/CircusId'}]
    get:
      tags: [circus]
      operationId: export_circus
      summary: Export an instance
      parameters: [{$ref: '#/components/parameters/Integers'}, {$ref: '#/components/parameters/IfNoneMatch'}]
      responses:
        '200': {$ref: '#/components/responses/CircusValues'}
        '304': {$ref: '#/components/responses/NotModified'}
        4XX: {$ref: '#/components/responses/Refused'}
        5XX: {$ref: '#/components/responses/Failed'}
  /v1/circus/instances/{id}:
    parameters: [{$ref: '#/components/parameters/CircusId'}]
    get:
      tags: [circus]
      operationId: describe_circus
      summary: Describe an instance
      parameters: [{$ref: '#/components/parameters/Integers'}, {$ref: '#/components/parameters/IfNoneMatch'}]
      responses:
        '200': {$ref: '#/components/responses/CircusDescription'}
        '304': {$ref: '#/components/responses/NotModified'}
        4XX: {$ref: '#/components/responses/Refused'}
        5XX: {$ref: '#/components/responses/Failed'}
    delete:
      tags: [circus]
      operationId: delete_circus
      summary: Delete an instance
      responses:
        '204': {$ref: '#/components/responses/Deleted'}
        4XX: {$ref: '#/components/responses/Refused'}
        5XX: {$ref: '#/components/responses/Failed'}
  /v1/circus/solve:
    post:
      tags: [circus]
      operationId: solve_circus
      summary: Answer an instance and its queries, storing nothing
      parameters: [{$ref: '#/components/parameters/Target'}, {$ref: '#/components/parameters/Integers'}]
      requestBody: {$ref: '#/components/requestBodies/CircusSolve'}
      responses:
        '200': {$ref: '#/components/responses/CircusAnswers'}
        4XX: {$ref: '#/components/responses/Refused'}
        5XX: {$ref: '#/components/responses/Failed'}
  /v1/circus/explain:
    post:
      tags: [circus]
      operationId: solve_and_explain_circus
      summary: Explain an instance and its queries, storing nothing
      parameters:
        - {$ref: '#/components/parameters/Target'}
        - {$ref: '#/components/parameters/Nth'}
        - {$ref: '#/components/parameters/Integers'}
      requestBody: {$ref: '#/components/requestBodies/CircusSolve'}
      responses:
        '200': {$ref: '#/components/responses/CircusExplanations'}
        4XX: {$ref: '#/components/responses/Refused'}
        5XX: {$ref: '#/components/responses/Failed'}
  /v1/circus/parse:
    post:
      tags: [circus]
      operationId: parse_circus
      summary: Show what a body is read as
      parameters:
        - {$ref: '#/components/parameters/As'}
        - {$ref: '#/components/parameters/Report'}
        - {$ref: '#/components/parameters/Target'}
        - {$ref: '#/components/parameters/Integers'}
        - {$ref: '#/components/parameters/Column'}
        - {$ref: '#/components/parameters/Delimiter'}
        - {$ref: '#/components/parameters/Header'}
        - {$ref: '#/components/parameters/Comment'}
        - {$ref: '#/components/parameters/Quotes'}
      requestBody: {$ref: '#/components/requestBodies/CircusParse'}
      responses:
        '200': {$ref: '#/components/responses/CircusFields'}
        4XX: {$ref: '#/components/responses/Refused'}
        5XX: {$ref: '#/components/responses/Failed'}

  /v1/wrong-queue/instances:
    post:
      tags: [wrong-queue]
      operationId: create_wrong_queue
      summary: Build and store an instance
      parameters:
        - {$ref: '#/components/parameters/Pops'}
        - {$ref: '#/components/parameters/Integers'}
        - {$ref: '#/components/parameters/Column'}
        - {$ref: '#/components/parameters/Delimiter'}
        - {$ref: '#/components/parameters/Header'}
        - {$ref: '#/components/parameters/Comment'}
        - {$ref: '#/components/parameters/Quotes'}
      requestBody: {$ref: '#/components/requestBodies/WrongQueueInstance'}
      responses:
        '200': {$ref: '#/components/responses/WrongQueueStored'}
        '201': {$ref: '#/components/responses/WrongQueueStored'}
        4XX: {$ref: '#/components/responses/Refused'}
        5XX: {$ref: '#/components/responses/Failed'}
    get:
      tags: [wrong-queue]
      operationId: list_wrong_queue
      summary: List the stored instances
      parameters: [{$ref: '#/components/parameters/Limit'}, {$ref: '#/components/parameters/After'}]
      responses:
        '200': {$ref: '#/components/responses/Page'}
        4XX: {$ref: '#/components/responses/Refused'}
        5XX: {$ref: '#/components/responses/Failed'}
  /v1/wrong-queue/instances/{id}/queries:
    parameters: [{$ref: '#/components/parameters/WrongQueueId'}]
    post:
      tags: [wrong-queue]
      operationId: query_wrong_queue
      summary: Answer a batch of queries
      parameters:
        - {$ref: '#/components/parameters/BatchPops'}
        - {$ref: '#/components/parameters/Integers'}
        - {$ref: '#/components/parameters/Column'}
        - {$ref: '#/components/parameters/Delimiter'}
        - {$ref: '#/components/parameters/Header'}
        - {$ref: '#/components/parameters/Comment'}
        - {$ref: '#/components/parameters/Quotes'}
      requestBody: {$ref: '#/components/requestBodies/WrongQueueQueries'}
      responses:
        '200': {$ref: '#/components/responses/WrongQueueAnswers'}
        4XX: {$ref: '#/components/responses/Refused'}
        5XX: {$ref: '#/components/responses/Failed'}
    get:
      tags: [wrong-queue]
      operationId: get_answers_wrong_queue
      summary: Answer a batch that is given in the URL
      parameters:
        - {$ref: '#/components/parameters/WrongQueueQ'}
        - {$ref: '#/components/parameters/BatchPops'}
        - {$ref: '#/components/parameters/Integers'}
        - {$ref: '#/components/parameters/IfNoneMatch'}
      responses:
        '200': {$ref: '#/components/responses/WrongQueueAnswers'}
        '304': {$ref: '#/components/responses/NotModified'}
        4XX: {$ref: '#/components/responses/Refused'}
        5XX: {$ref: '#/components/responses/Failed'}
  /v1/wrong-queue/instances/{id}/explain:
    parameters: [{$ref: '#/components/parameters/WrongQueueId'}]
    post:
      tags: [wrong-queue]
      operationId: explain_wrong_queue
      summary: Show why each answer holds
      parameters:
        - {$ref: '#/components/parameters/BatchPops'}
        - {$ref: '#/components/parameters/Nth'}
        - {$ref: '#/components/parameters/Integers'}
        - {$ref: '#/components/parameters/Column'}
        - {$ref: '#/components/parameters/Delimiter'}
        - {$ref: '#/components/parameters/Header'}
        - {$ref: '#/components/parameters/Comment'}
        - {$ref: '#/components/parameters/Quotes'}
      requestBody: {$ref: '#/components/requestBodies/WrongQueueQueries'}
      responses:
        '200': {$ref: '#/components/responses/WrongQueueExplanations'}
        4XX: {$ref: '#/components/responses/Refused'}
        5XX: {$ref: '#/components/responses/Failed'}
  /v1/wrong-queue/instances/{id}/values:
    parameters: [{$ref: '#/components/parameters/WrongQueueId'}]
    get:
      tags: [wrong-queue]
      operationId: export_wrong_queue
      summary: Export an instance
      parameters: [{$ref: '#/components/parameters/Integers'}, {$ref: '#/components/parameters/IfNoneMatch'}]
      responses:
        '200': {$ref: '#/components/responses/WrongQueueValues'}
        '304': {$ref: '#/components/responses/NotModified'}
        4XX: {$ref: '#/components/responses/Refused'}
        5XX: {$ref: '#/components/responses/Failed'}
  /v1/wrong-queue/instances/{id}:
    parameters: [{$ref: '#/components/parameters/WrongQueueId'}]
    get:
      tags: [wrong-queue]
      operationId: describe_wrong_queue
      summary: Describe an instance
      parameters: [{$ref: '#/components/parameters/Integers'}, {$ref: '#/components/parameters/IfNoneMatch'}]
      responses:
        '200': {$ref: '#/components/responses/WrongQueueDescription'}
        '304': {$ref: '#/components/responses/NotModified'}
        4XX: {$ref: '#/components/responses/Refused'}
        5XX: {$ref: '#/components/responses/Failed'}
    delete:
      tags: [wrong-queue]
      operationId: delete_wrong_queue
      summary: Delete an instance
      responses:
        '204': {$ref: '#/components/responses/Deleted'}
        4XX: {$ref: '#/components/responses/Refused'}
        5XX: {$ref: '#/components/responses/Failed'}
  /v1/wrong-queue/solve:
    post:
      tags: [wrong-queue]
      operationId: solve_wrong_queue
      summary: Answer an instance and its queries, storing nothing
      parameters: [{$ref: '#/components/parameters/Pops'}, {$ref: '#/components/parameters/Integers'}]
      requestBody: {$ref: '#/components/requestBodies/WrongQueueSolve'}
      responses:
        '200': {$ref: '#/components/responses/WrongQueueAnswers'}
        4XX: {$ref: '#/components/responses/Refused'}
        5XX: {$ref: '#/components/responses/Failed'}
  /v1/wrong-queue/explain:
    post:
      tags: [wrong-queue]
      operationId: solve_and_explain_wrong_queue
      summary: Explain an instance and its queries, storing nothing
      parameters:
        - {$ref: '#/components/parameters/Pops'}
        - {$ref: '#/components/parameters/Nth'}
        - {$ref: '#/components/parameters/Integers'}
      requestBody: {$ref: '#/components/requestBodies/WrongQueueSolve'}
      responses:
        '200': {$ref: '#/components/responses/WrongQueueExplanations'}
        4XX: {$ref: '#/components/responses/Refused'}
        5XX: {$ref: '#/components/responses/Failed'}
  /v1/wrong-queue/parse:
    post:
      tags: [wrong-queue]
      operationId: parse_wrong_queue
      summary: Show what a body is read as
      parameters:
        - {$ref: '#/components/parameters/As'}
        - {$ref: '#/components/parameters/Report'}
        - {$ref: '#/components/parameters/Pops'}
        - {$ref: '#/components/parameters/Integers'}
        - {$ref: '#/components/parameters/Column'}
        - {$ref: '#/components/parameters/Delimiter'}
        - {$ref: '#/components/parameters/Header'}
        - {$ref: '#/components/parameters/Comment'}
        - {$ref: '#/components/parameters/Quotes'}
      requestBody: {$ref: '#/components/requestBodies/WrongQueueParse'}
      responses:
        '200': {$ref: '#/components/responses/WrongQueueFields'}
        4XX: {$ref: '#/components/responses/Refused'}
        5XX: {$ref: '#/components/responses/Failed'}

  /v1/autotune/instances:
    post:
      tags: [autotune]
      operationId: create_autotune
      summary: Build and store an instance
      parameters:
        - {$ref: '#/components/parameters/Integers'}
        - {$ref: '#/components/parameters/Column'}
        - {$ref: '#/components/parameters/Delimiter'}
        - {$ref: '#/components/parameters/Header'}
        - {$ref: '#/components/parameters/Comment'}
        - {$ref: '#/components/parameters/Quotes'}
      requestBody: {$ref: '#/components/requestBodies/AutotuneInstance'}
      responses:
        '200': {$ref: '#/components/responses/AutotuneStored'}
        '201': {$ref: '#/components/responses/AutotuneStored'}
        4XX: {$ref: '#/components/responses/Refused'}
        5XX: {$ref: '#/components/responses/Failed'}
    get:
      tags: [autotune]
      operationId: list_autotune
      summary: List the stored instances
      parameters: [{$ref: '#/components/parameters/Limit'}, {$ref: '#/components/parameters/After'}]
      responses:
        '200': {$ref: '#/components/responses/Page'}
        4XX: {$ref: '#/components/responses/Refused'}
        5XX: {$ref: '#/components/responses/Failed'}
  /v1/autotune/instances/{id}/queries:
    parameters: [{$ref: '#/components/parameters/AutotuneId'}]
    post:
      tags: [autotune]
      operationId: query_autotune
      summary: Answer a batch of queries
      parameters:
        - {$ref: '#/components/parameters/Integers'}
        - {$ref: '#/components/parameters/Column'}
        - {$ref: '#/components/parameters/Answer'}
        - {$ref: '#/components/parameters/Delimiter'}
        - {$ref: '#/components/parameters/Header'}
        - {$ref: '#/components/parameters/Comment'}
        - {$ref: '#/components/parameters/Quotes'}
      requestBody: {$ref: '#/components/requestBodies/AutotuneQueries'}
      responses:
        '200': {$ref: '#/components/responses/AutotuneAnswers'}
        4XX: {$ref: '#/components/responses/Refused'}
        5XX: {$ref: '#/components/responses/Failed'}
    get:
      tags: [autotune]
      operationId: get_answers_autotune
      summary: Answer a batch that is given in the URL
      parameters:
        - {$ref: '#/components/parameters/AutotuneQ'}
        - {$ref: '#/components/parameters/Integers'}
        - {$ref: '#/components/parameters/IfNoneMatch'}
        - {$ref: '#/components/parameters/Answer'}
      responses:
        '200': {$ref: '#/components/responses/AutotuneAnswers'}
        '304': {$ref: '#/components/responses/NotModified'}
        4XX: {$ref: '#/components/responses/Refused'}
        5XX: {$ref: '#/components/responses/Failed'}
  /v1/autotune/instances/{id}/explain:
    parameters: [{$ref: '#/components/parameters/AutotuneId'}]
    post:
      tags: [autotune]
      operationId: explain_autotune
      summary: Show why each answer holds
      parameters:
        - {$ref: '#/components/parameters/Nth'}
        - {$ref: '#/components/parameters/Integers'}
        - {$ref: '#/components/parameters/Column'}
        - {$ref: '#/components/parameters/Answer'}
        - {$ref: '#/components/parameters/Delimiter'}
        - {$ref: '#/components/parameters/Header'}
        - {$ref: '#/components/parameters/Comment'}
        - {$ref: '#/components/parameters/Quotes'}
      requestBody: {$ref: '#/components/requestBodies/AutotuneQueries'}
      responses:
        '200': {$ref: '#/components/responses/AutotuneExplanations'}
        4XX: {$ref: '#/components/responses/Refused'}
        5XX: {$ref: '#/components/responses/Failed'}
  /v1/autotune/instances/{id}/values:
    parameters: [{$ref: '#/components/parameters/AutotuneId'}]
    get:
      tags: [autotune]
      operationId: export_autotune
      summary: Export an instance
      parameters: [{$ref: '#/components/parameters/Integers'}, {$ref: '#/components/parameters/IfNoneMatch'}]
      responses:
        '200': {$ref: '#/components/responses/AutotuneValues'}
        '304': {$ref: '#/components/responses/NotModified'}
        4XX: {$ref: '#/components/responses/Refused'}
        5XX: {$ref: '#/components/responses/Failed'}
  /v1/autotune/instances/{id}:
    parameters: [{$ref: '#/components/parameters/AutotuneId'}]
    get:
      tags: [autotune]
      operationId: describe_autotune
      summary: Describe an instance
      parameters: [{$ref: '#/components/parameters/Integers'}, {$ref: '#/components/parameters/IfNoneMatch'}]
      responses:
        '200': {$ref: '#/components/responses/AutotuneDescription'}
        '304': {$ref: '#/components/responses/NotModified'}
        4XX: {$ref: '#/components/responses/Refused'}
        5XX: {$ref: '#/components/responses/Failed'}
    delete:
      tags: [autotune]
      operationId: delete_autotune
      summary: Delete an instance
      responses:
        '204': {$ref: '#/components/responses/Deleted'}
        4XX: {$ref: '#/components/responses/Refused'}
        5XX: {$ref: '#/components/responses/Failed'}
  /v1/autotune/solve:
    post:
      tags: [autotune]
      operationId: solve_autotune
      summary: Answer an instance and its queries, storing nothing
      parameters:
        - {$ref: '#/components/parameters/Integers'}
        - {$ref: '#/components/parameters/Answer'}
      requestBody: {$ref: '#/components/requestBodies/AutotuneSolve'}
      responses:
        '200': {$ref: '#/components/responses/AutotuneAnswers'}
        4XX: {$ref: '#/components/responses/Refused'}
        5XX: {$ref: '#/components/responses/Failed'}
  /v1/autotune/explain:
    post:
      tags: [autotune]
      operationId: solve_and_explain_autotune
      summary: Explain an instance and its queries, storing nothing
      parameters:
        - {$ref: '#/components/parameters/Nth'}
        - {$ref: '#/components/parameters/Integers'}
        - {$ref: '#/components/parameters/Answer'}
      requestBody: {$ref: '#/components/requestBodies/AutotuneSolve'}
      responses:
        '200': {$ref: '#/components/responses/AutotuneExplanations'}
        4XX: {$ref: '#/components/responses/Refused'}
        5XX: {$ref: '#/components/responses/Failed'}
  /v1/autotune/parse:
    post:
      tags: [autotune]
      operationId: parse_autotune
      summary: Show what a body is read as
      parameters:
        - {$ref: '#/components/parameters/As'}
        - {$ref: '#/components/parameters/Report'}
        - {$ref: '#/components/parameters/Integers'}
        - {$ref: '#/components/parameters/Column'}
        - {$ref: '#/components/parameters/Delimiter'}
        - {$ref: '#/components/parameters/Header'}
        - {$ref: '#/components/parameters/Comment'}
        - {$ref: '#/components/parameters/Quotes'}
      requestBody: {$ref: '#/components/requestBodies/AutotuneParse'}
      responses:
        '200': {$ref: '#/components/responses/AutotuneFields'}
        4XX: {$ref: '#/components/responses/Refused'}
        5XX: {$ref: '#/components/responses/Failed'}

  /v1/problems:
    get:
      tags: [service]
      operationId: list_problems
      summary: Give each problem's fields, limits and an example
      responses:
        '200':
          description: Every problem that the server solves.
          content: {application/json: {schema: {$ref: '#/components/schemas/Problems'}}}
        4XX: {$ref: '#/components/responses/Refused'}
        5XX: {$ref: '#/components/responses/Failed'}
  /healthz:
    get:
      tags: [service]
      operationId: check_health
      summary: Check that the process is alive
      security: []
      responses:
        '200':
          description: It is alive.
          content: {text/plain: {schema: {type: string}}}
        4XX: {$ref: '#/components/responses/Refused'}
        5XX: {$ref: '#/components/responses/Failed'}
  /readyz:
    get:
      tags: [service]
      operationId: check_readiness
      summary: Check that the server should be sent traffic
      security: []
      responses:
        '200':
          description: It is ready. Once it is stopping, the status is 503.
          content: {text/plain: {schema: {type: string}}}
        4XX: {$ref: '#/components/responses/Refused'}
        5XX: {$ref: '#/components/responses/Failed'}
  /metrics:
    get:
      tags: [service]
      operationId: get_metrics
      summary: Give the metrics, for Prometheus
      responses:
        '200':
          description: Requests, builds, the cache, memory and the store.
          content: {application/openmetrics-text: {schema: {type: string}}}
        4XX: {$ref: '#/components/responses/Refused'}
        5XX: {$ref: '#/components/responses/Failed'}
  /openapi.yaml:
    get:
      tags: [service]
      operationId: get_specification
      summary: Give this specification
      security: []
      responses:
        '200':
          description: The OpenAPI document.
          content: {application/yaml: {schema: {type: object}}}
        4XX: {$ref: '#/components/responses/Refused'}
        5XX: {$ref: '#/components/responses/Failed'}

components:
  securitySchemes:
    token:
      type: http
      scheme: bearer
      description: Needed if the server has any token. A read token may do everything but create and delete.

  parameters:
    CircusId:
      name: id
      in: path
      required: true
      schema: {$ref: '#/components/schemas/Id'}
      example: abe675fbe845a4e8f63bda1ff0a7cde5
    WrongQueueId:
      name: id
      in: path
      required: true
      schema: {$ref: '#/components/schemas/Id'}
      example: a7580b664f066af7b958589249a18d5b
    AutotuneId:
      name: id
      in: path
      required: true
      schema: {$ref: '#/components/schemas/Id'}
      example: d0256170cf1684e99d6289d5db9ff07c
    CircusQ:
      name: q
      in: query
      required: true
      description: The queries, as `q=4,5` or `q=4&q=5`. `q=` is an empty batch.
      explode: false
      schema: {$ref: '#/components/schemas/Positions'}
      example: [4, 5]
    WrongQueueQ:
      name: q
      in: query
      required: true
      description: The queries, as `q=1,3` or `q=1&q=3`. `q=` is an empty batch.
      explode: false
      schema: {$ref: '#/components/schemas/QueriedIndices'}
      example: [1, 3]
    AutotuneQ:
      name: q
      in: query
      required: true
      description: The queries, as `q=3,6` or `q=3&q=6`. `q=` is an empty batch.
      explode: false
      schema: {$ref: '#/components/schemas/Samples'}
      example: [3, 6]
    Target:
      name: target
      in: query
      description: The target, for a body that does not give it.
      schema: {$ref: '#/components/schemas/Positive'}
    Pops:
      name: pops
      in: query
      description: The number of pops, for a body that does not give it.
      schema: {$ref: '#/components/schemas/NonNegative'}
    BatchPops:
      name: pops
      in: query
      description: The number of pops for this batch, in place of the instance's.
      schema: {$ref: '#/components/schemas/NonNegative'}
    Integers:
      name: integers
      in: query
      description: |
        With `string`, a JSON reply gives each `int64` as a string of digits. Sizes and counts stay numbers.
        A generated client expects numbers, so leave this out there.
      schema: {$ref: '#/components/schemas/IntegerStyle'}
    Column:
      name: column
      in: query
      description: |
        Reads a text body as a CSV or TSV table, and takes the list from one column: by its header, in any
        letter case, or by its place, from 1. An empty cell there is refused.
      schema: {type: string}
    Delimiter:
      name: delimiter
      in: query
      description: |
        With `column`, what divides the cells: `space` is any run of blanks. By default it is the one that makes
        sense, and a table that two would read differently is refused.
      schema: {$ref: '#/components/schemas/Delimiter'}
    Header:
      name: header
      in: query
      description: With `column`, whether the first row below any titles and comments is the header, whatever it holds.
      schema: {type: boolean}
    Comment:
      name: comment
      in: query
      description: |
        With `column`, whether a line that starts with `#` is a comment, which may still be the header. By
        default it is a row if it has the cells of one.
      schema: {type: boolean}
    Quotes:
      name: quotes
      in: query
      description: |
        With `column`, whether double quotes enclose cells, across lines too, or are ordinary text. By default
        they enclose cells, and a table is refused if every line of such a cell would be a row by itself.
      schema: {type: boolean}
    Report:
      name: report
      in: query
      description: Adds the member `report`, which says how the body was read. The refusal of a table has it too.
      schema: {type: boolean, default: false}
    Answer:
      name: answer
      in: query
      description: With `nearest`, each answer is the nearest frequency itself. The default is the `shift` to it.
      schema: {$ref: '#/components/schemas/AnswerKind'}
    As:
      name: as
      in: query
      required: true
      description: Reads the body as `solve` would, as creating an `instance` would, or as `queries` would.
      schema: {$ref: '#/components/schemas/BodyKind'}
      example: solve
    IfNoneMatch:
      name: If-None-Match
      in: header
      description: The `ETag` of an earlier reply. If it still holds, the status is 304.
      schema: {type: string}
    Nth:
      name: nth
      in: query
      description: Explains only this query, counted from 1. A batch of more than 1,000 needs it.
      schema: {type: integer, minimum: 1}
    Limit:
      name: limit
      in: query
      description: The most instances on the page.
      schema: {type: integer, minimum: 1, maximum: 1000, default: 100}
    After:
      name: after
      in: query
      description: Starts after this id, usually the last page's `next`.
      schema: {$ref: '#/components/schemas/Id'}

  headers:
    Location: {description: "With 201, the instance's path, after every `X-Forwarded-Prefix` in order.", schema: {type: string}}
    ETag: {description: "With GET, a tag for `If-None-Match` or `If-Match`.", schema: {type: string}}
    Vary: {description: "With GET, it names `Accept`.", schema: {type: string}}
    CacheControl:
      description: |
        With an `ETag`, `no-cache`, or `max-age` under `--max-age`, and `private` if the server has a token.
        Every other reply of the API has `no-store`.
      schema: {type: string}
    SkippedLines:
      description: |
        The lines of a text body that were read as titles or headers, or stood empty between values. It lists
        the first ten, counted from 1, and is left out if there are none.
      schema: {type: string}
      example: 1, 3

  requestBodies:
    CircusInstance:
      description: As text, a list or a contest input, whose queries are dropped.
      required: true
      content:
        application/json:
          schema: {$ref: '#/components/schemas/CircusInstance'}
          example: {target: 8, ropes: [0, 3, 6]}
        text/plain: {schema: {$ref: '#/components/schemas/Text'}, example: "3 8\n0\n3\n6\n"}
        application/vnd.solverd.i64le: {schema: {$ref: '#/components/schemas/Binary'}}
    CircusQueries:
      required: true
      content:
        application/json:
          schema: {$ref: '#/components/schemas/CircusQueries'}
          example: {queries: [4, 5]}
        text/plain: {schema: {$ref: '#/components/schemas/Text'}, example: "4\n5\n"}
        application/vnd.solverd.i64le: {schema: {$ref: '#/components/schemas/Binary'}}
    CircusSolve:
      description: As text, a contest input (`N target`, N ropes, `Q`, Q positions).
      required: true
      content:
        application/json:
          schema: {$ref: '#/components/schemas/CircusSolve'}
          example: {target: 8, ropes: [0, 3, 6], queries: [4, 5]}
        text/plain: {schema: {$ref: '#/components/schemas/Text'}, example: "3 8\n0\n3\n6\n2\n4\n5\n"}
    CircusParse:
      description: Any body of the route that `as` names, so binary is refused with `as=solve`.
      required: true
      content:
        application/json:
          schema: {$ref: '#/components/schemas/CircusFields'}
          example: {target: 8, ropes: [0, 3, 6], queries: [4, 5]}
        text/plain: {schema: {$ref: '#/components/schemas/Text'}, example: "3 8\n0\n3\n6\n2\n4\n5\n"}
        application/vnd.solverd.i64le: {schema: {$ref: '#/components/schemas/Binary'}}
    WrongQueueInstance:
      description: As text, a list or a contest input, whose queries are dropped.
      required: true
      content:
        application/json:
          schema: {$ref: '#/components/schemas/WrongQueueInstance'}
          example: {pops: 2, indices: [2, 5]}
        text/plain: {schema: {$ref: '#/components/schemas/Text'}, example: "2\n2 5\n2 2\n1\n3\n"}
        application/vnd.solverd.i64le: {schema: {$ref: '#/components/schemas/Binary'}}
    WrongQueueQueries:
      required: true
      content:
        application/json:
          schema: {$ref: '#/components/schemas/WrongQueueQueries'}
          example: {queries: [1, 3]}
        text/plain: {schema: {$ref: '#/components/schemas/Text'}, example: "1\n3\n"}
        application/vnd.solverd.i64le: {schema: {$ref: '#/components/schemas/Binary'}}
    WrongQueueSolve:
      description: As text, a contest input (`N`, N indices, `Q pops`, Q queries).
      required: true
      content:
        application/json:
          schema: {$ref: '#/components/schemas/WrongQueueSolve'}
          example: {pops: 2, indices: [2, 5], queries: [1, 3]}
        text/plain: {schema: {$ref: '#/components/schemas/Text'}, example: "2\n2 5\n2 2\n1\n3\n"}
    WrongQueueParse:
      description: Any body of the route that `as` names, so binary is refused with `as=solve`.
      required: true
      content:
        application/json:
          schema: {$ref: '#/components/schemas/WrongQueueFields'}
          example: {pops: 2, indices: [2, 5], queries: [1, 3]}
        text/plain: {schema: {$ref: '#/components/schemas/Text'}, example: "2\n2 5\n2 2\n1\n3\n"}
        application/vnd.solverd.i64le: {schema: {$ref: '#/components/schemas/Binary'}}
    AutotuneInstance:
      description: As text, a list or a contest input, whose queries are dropped.
      required: true
      content:
        application/json:
          schema: {$ref: '#/components/schemas/AutotuneInstance'}
          example: {frequencies: [2, 6]}
        text/plain: {schema: {$ref: '#/components/schemas/Text'}, example: "2\n6\n"}
        application/vnd.solverd.i64le: {schema: {$ref: '#/components/schemas/Binary'}}
    AutotuneQueries:
      required: true
      content:
        application/json:
          schema: {$ref: '#/components/schemas/AutotuneQueries'}
          example: {queries: [3, 6]}
        text/plain: {schema: {$ref: '#/components/schemas/Text'}, example: "3\n6\n"}
        application/vnd.solverd.i64le: {schema: {$ref: '#/components/schemas/Binary'}}
    AutotuneSolve:
      description: As text, a contest input (`N Q`, N frequencies, Q samples).
      required: true
      content:
        application/json:
          schema: {$ref: '#/components/schemas/AutotuneSolve'}
          example: {frequencies: [2, 6], queries: [3, 6]}
        text/plain: {schema: {$ref: '#/components/schemas/Text'}, example: "2 2\n2\n6\n3\n6\n"}
    AutotuneParse:
      description: Any body of the route that `as` names, so binary is refused with `as=solve`.
      required: true
      content:
        application/json:
          schema: {$ref: '#/components/schemas/AutotuneFields'}
          example: {frequencies: [2, 6], queries: [3, 6]}
        text/plain: {schema: {$ref: '#/components/schemas/Text'}, example: "2 2\n2\n6\n3\n6\n"}
        application/vnd.solverd.i64le: {schema: {$ref: '#/components/schemas/Binary'}}

  # `x-other-formats` continues `content` with the formats that are not JSON. Listed in `content`, they
  # would make openapi-typescript type every reply as `Answers | string`, which has no `answers`.
  responses:
    CircusStored:
      description: The instance is safely stored, newly (201) or again (200). As text, its id.
      headers:
        Location: {$ref: '#/components/headers/Location'}
        Solverd-Skipped-Lines: {$ref: '#/components/headers/SkippedLines'}
      content:
        application/json:
          schema: {$ref: '#/components/schemas/CircusDescription'}
          example: {id: abe675fbe845a4e8f63bda1ff0a7cde5, problem: circus, size: 3, parameters: {target: 8}}
      x-other-formats:
        text/plain: {schema: {type: string}, example: "abe675fbe845a4e8f63bda1ff0a7cde5\n"}
    CircusDescription:
      description: The instance's size and parameters.
      headers:
        ETag: {$ref: '#/components/headers/ETag'}
        Vary: {$ref: '#/components/headers/Vary'}
        Cache-Control: {$ref: '#/components/headers/CacheControl'}
      content:
        application/json:
          schema: {$ref: '#/components/schemas/CircusDescription'}
          example: {id: abe675fbe845a4e8f63bda1ff0a7cde5, problem: circus, size: 3, parameters: {target: 8}}
    CircusValues:
      description: The list, sorted. As JSON, an instance that can be posted again.
      headers:
        ETag: {$ref: '#/components/headers/ETag'}
        Vary: {$ref: '#/components/headers/Vary'}
        Cache-Control: {$ref: '#/components/headers/CacheControl'}
      content:
        application/json:
          schema: {$ref: '#/components/schemas/CircusInstance'}
          example: {target: 8, ropes: [0, 3, 6]}
      x-other-formats:
        text/plain: {schema: {$ref: '#/components/schemas/Text'}, example: "0\n3\n6\n"}
        application/vnd.solverd.i64le: {schema: {$ref: '#/components/schemas/Binary'}}
    CircusAnswers:
      description: The least starting depth for each position.
      headers:
        ETag: {$ref: '#/components/headers/ETag'}
        Vary: {$ref: '#/components/headers/Vary'}
        Cache-Control: {$ref: '#/components/headers/CacheControl'}
        Solverd-Skipped-Lines: {$ref: '#/components/headers/SkippedLines'}
      content:
        application/json:
          schema: {$ref: '#/components/schemas/Answers'}
          example: {answers: [2, 3]}
      x-other-formats:
        text/plain: {schema: {$ref: '#/components/schemas/Text'}, example: "2\n3\n"}
        application/vnd.solverd.i64le: {schema: {$ref: '#/components/schemas/Binary'}}
    CircusExplanations:
      description: A best route for each position, from the temporary rope on.
      headers: {Solverd-Skipped-Lines: {$ref: '#/components/headers/SkippedLines'}}
      content:
        application/json:
          schema: {$ref: '#/components/schemas/CircusExplanations'}
          example:
            explanations:
              - {query: 4, answer: 2, truncated: false, steps: [{rope: 4, depth: 2}, {rope: 6, depth: 2}]}
              - {query: 5, answer: 3, truncated: false, steps: [{rope: 5, depth: 3}]}
    CircusFields:
      description: The JSON body that means the same, with its values in the order given. Nothing is stored.
      headers: {Solverd-Skipped-Lines: {$ref: '#/components/headers/SkippedLines'}}
      content:
        application/json:
          schema: {$ref: '#/components/schemas/CircusFields'}
          example: {target: 8, ropes: [0, 3, 6], queries: [4, 5]}
    WrongQueueStored:
      description: The instance is safely stored, newly (201) or again (200). As text, its id.
      headers:
        Location: {$ref: '#/components/headers/Location'}
        Solverd-Skipped-Lines: {$ref: '#/components/headers/SkippedLines'}
      content:
        application/json:
          schema: {$ref: '#/components/schemas/WrongQueueDescription'}
          example: {id: a7580b664f066af7b958589249a18d5b, problem: wrong-queue, size: 2, parameters: {pops: 2}}
      x-other-formats:
        text/plain: {schema: {type: string}, example: "a7580b664f066af7b958589249a18d5b\n"}
    WrongQueueDescription:
      description: The instance's size and parameters.
      headers:
        ETag: {$ref: '#/components/headers/ETag'}
        Vary: {$ref: '#/components/headers/Vary'}
        Cache-Control: {$ref: '#/components/headers/CacheControl'}
      content:
        application/json:
          schema: {$ref: '#/components/schemas/WrongQueueDescription'}
          example: {id: a7580b664f066af7b958589249a18d5b, problem: wrong-queue, size: 2, parameters: {pops: 2}}
    WrongQueueValues:
      description: The list, sorted. As JSON, an instance that can be posted again.
      headers:
        ETag: {$ref: '#/components/headers/ETag'}
        Vary: {$ref: '#/components/headers/Vary'}
        Cache-Control: {$ref: '#/components/headers/CacheControl'}
      content:
        application/json:
          schema: {$ref: '#/components/schemas/WrongQueueInstance'}
          example: {pops: 2, indices: [2, 5]}
      x-other-formats:
        text/plain: {schema: {$ref: '#/components/schemas/Text'}, example: "2\n5\n"}
        application/vnd.solverd.i64le: {schema: {$ref: '#/components/schemas/Binary'}}
    WrongQueueAnswers:
      description: The number at each index after the pops.
      headers:
        ETag: {$ref: '#/components/headers/ETag'}
        Vary: {$ref: '#/components/headers/Vary'}
        Cache-Control: {$ref: '#/components/headers/CacheControl'}
        Solverd-Skipped-Lines: {$ref: '#/components/headers/SkippedLines'}
      content:
        application/json:
          schema: {$ref: '#/components/schemas/Answers'}
          example: {answers: [1, 6]}
      x-other-formats:
        text/plain: {schema: {$ref: '#/components/schemas/Text'}, example: "1\n6\n"}
        application/vnd.solverd.i64le: {schema: {$ref: '#/components/schemas/Binary'}}
    WrongQueueExplanations:
      description: Where each number stood, from now back to before the first pop.
      headers: {Solverd-Skipped-Lines: {$ref: '#/components/headers/SkippedLines'}}
      content:
        application/json:
          schema: {$ref: '#/components/schemas/WrongQueueExplanations'}
          example:
            explanations:
              - query: 1
                answer: 1
                truncated: false
                steps: [{pops: 2, index: 1}, {pops: 1, index: 1}, {pops: 0, index: 1}]
              - query: 3
                answer: 6
                truncated: false
                steps: [{pops: 2, index: 3}, {pops: 1, index: 4}, {pops: 0, index: 6}]
    WrongQueueFields:
      description: The JSON body that means the same, with its values in the order given. Nothing is stored.
      headers: {Solverd-Skipped-Lines: {$ref: '#/components/headers/SkippedLines'}}
      content:
        application/json:
          schema: {$ref: '#/components/schemas/WrongQueueFields'}
          example: {pops: 2, indices: [2, 5], queries: [1, 3]}
    AutotuneStored:
      description: The instance is safely stored, newly (201) or again (200). As text, its id.
      headers:
        Location: {$ref: '#/components/headers/Location'}
        Solverd-Skipped-Lines: {$ref: '#/components/headers/SkippedLines'}
      content:
        application/json:
          schema: {$ref: '#/components/schemas/AutotuneDescription'}
          example: {id: d0256170cf1684e99d6289d5db9ff07c, problem: autotune, size: 2, parameters: {}}
      x-other-formats:
        text/plain: {schema: {type: string}, example: "d0256170cf1684e99d6289d5db9ff07c\n"}
    AutotuneDescription:
      description: The instance's size and parameters.
      headers:
        ETag: {$ref: '#/components/headers/ETag'}
        Vary: {$ref: '#/components/headers/Vary'}
        Cache-Control: {$ref: '#/components/headers/CacheControl'}
      content:
        application/json:
          schema: {$ref: '#/components/schemas/AutotuneDescription'}
          example: {id: d0256170cf1684e99d6289d5db9ff07c, problem: autotune, size: 2, parameters: {}}
    AutotuneValues:
      description: The list, sorted. As JSON, an instance that can be posted again.
      headers:
        ETag: {$ref: '#/components/headers/ETag'}
        Vary: {$ref: '#/components/headers/Vary'}
        Cache-Control: {$ref: '#/components/headers/CacheControl'}
      content:
        application/json:
          schema: {$ref: '#/components/schemas/AutotuneInstance'}
          example: {frequencies: [2, 6]}
      x-other-formats:
        text/plain: {schema: {$ref: '#/components/schemas/Text'}, example: "2\n6\n"}
        application/vnd.solverd.i64le: {schema: {$ref: '#/components/schemas/Binary'}}
    AutotuneAnswers:
      description: What to add to each sample, or with `answer=nearest` its nearest frequency.
      headers:
        ETag: {$ref: '#/components/headers/ETag'}
        Vary: {$ref: '#/components/headers/Vary'}
        Cache-Control: {$ref: '#/components/headers/CacheControl'}
        Solverd-Skipped-Lines: {$ref: '#/components/headers/SkippedLines'}
      content:
        application/json:
          schema: {$ref: '#/components/schemas/Answers'}
          example: {answers: [-1, 0]}
      x-other-formats:
        text/plain: {schema: {$ref: '#/components/schemas/Text'}, example: "-1\n0\n"}
        application/vnd.solverd.i64le: {schema: {$ref: '#/components/schemas/Binary'}}
    AutotuneExplanations:
      description: The chosen frequency, then the nearest on the other side of a sample that is not exact.
      headers: {Solverd-Skipped-Lines: {$ref: '#/components/headers/SkippedLines'}}
      content:
        application/json:
          schema: {$ref: '#/components/schemas/AutotuneExplanations'}
          example:
            explanations:
              - query: 3
                answer: -1
                truncated: false
                steps: [{frequency: 2, shift: -1}, {frequency: 6, shift: 3}]
              - {query: 6, answer: 0, truncated: false, steps: [{frequency: 6, shift: 0}]}
    AutotuneFields:
      description: The JSON body that means the same, with its values in the order given. Nothing is stored.
      headers: {Solverd-Skipped-Lines: {$ref: '#/components/headers/SkippedLines'}}
      content:
        application/json:
          schema: {$ref: '#/components/schemas/AutotuneFields'}
          example: {frequencies: [2, 6], queries: [3, 6]}
    Page:
      description: A page of instances, in order of id.
      content: {application/json: {schema: {$ref: '#/components/schemas/Page'}}}
    NotModified:
      description: The reply that `If-None-Match` names still holds.
      headers:
        ETag: {$ref: '#/components/headers/ETag'}
        Vary: {$ref: '#/components/headers/Vary'}
        Cache-Control: {$ref: '#/components/headers/CacheControl'}
    Deleted:
      description: The instance is gone for all who posted it, or was not there. An ill-formed id gets 404.
    Refused:
      description: |
        The request changed nothing. The `code` is `malformed` (400), `unauthorized` (401), `forbidden`
        (403: another origin, a public name in `Host` on a server with no token, or a create or delete with a
        read token or on a read-only server), `not_found` (404: if `field` is `id`, post the instance again),
        `method_not_allowed` (405), `not_acceptable` (406), `timeout` (408),
        `precondition_failed` (412), `too_large` (413, 414, 431), `unsupported_media_type` (415), `invalid`
        (422: outside the problem's rules) or `overflow` (422: an answer does not fit 64 bits).
      headers:
        Accept-Encoding:
          description: With a 415 for the `Content-Encoding`, the encodings that the server reads.
          schema: {type: string}
        WWW-Authenticate:
          description: |
            `Bearer`, with `realm="solverd"` for no token, `error="invalid_token"` for a wrong one, or
            `error="insufficient_scope"` for a read token's 403.
          schema: {type: string}
      content:
        application/problem+json:
          schema: {$ref: '#/components/schemas/Error'}
          example:
            status: 422
            title: Unprocessable Content
            code: invalid
            field: queries
            index: 2
            cause: the value is 9, but a position must be below the target, 8
            detail: queries[2] is 9, but a position must be below the target, 8
    Failed:
      description: |
        Every request is safe to retry. The `code` is `corrupt` (500: post it again, or restore it),
        `internal` (500), `overloaded` (503), `store_unavailable` (503) or `store_full` (507).
      headers:
        Retry-After: {description: "With 503, the seconds to wait.", schema: {type: integer}}
      content: {application/problem+json: {schema: {$ref: '#/components/schemas/Error'}}}

  schemas:
    IntegerStyle: {type: string, enum: [number, string]}
    AnswerKind: {type: string, enum: [shift, nearest]}
    Delimiter: {type: string, enum: [comma, semicolon, tab, pipe, space]}
    BodyKind: {type: string, enum: [solve, instance, queries]}
    # Each of these may also be a string of digits. Saying so with `type: [integer, string]` would make
    # OpenAPI Generator drop the `int64`.
    Integer: {type: integer, format: int64}
    Signed: {type: integer, format: int64, minimum: -4000000000000000000, maximum: 4000000000000000000}
    NonNegative: {type: integer, format: int64, minimum: 0, maximum: 1000000000000000000}
    Positive: {type: integer, format: int64, minimum: 1, maximum: 1000000000000000000}
    IntegerList: {type: array, items: {$ref: '#/components/schemas/Integer'}}
    Text: {type: string, description: "A list is one column or one row of numbers, with no leading count and no grouped digits."}
    Binary: {type: string, format: binary, description: Little-endian signed 64-bit integers.}
    Id:
      description: |
        The first 32 hex digits of the BLAKE3 hash of the problem's name, a zero byte, the parameter if
        there is one and the sorted distinct values, each as 8 little-endian bytes.
      type: string
      pattern: '^[0-9a-f]{32}$'
    Size: {type: integer, minimum: 1, description: The number of distinct values.}
    Truncated: {type: boolean, description: "Whether steps after the first 1,000 were left out."}
    Answers:
      type: object
      required: [answers]
      properties:
        answers: {type: array, items: {$ref: '#/components/schemas/Integer'}}

    Ropes:
      description: Where the ropes hang, each below the target, in any order. Repeats count once.
      type: array
      minItems: 1
      maxItems: 10000000
      items: {$ref: '#/components/schemas/NonNegative'}
    Positions:
      description: Where the temporary rope hangs in each query, below the target.
      type: array
      maxItems: 10000000
      items: {$ref: '#/components/schemas/NonNegative'}
    CircusInstance:
      type: object
      required: [target, ropes]
      additionalProperties: false
      properties:
        target: {$ref: '#/components/schemas/Positive'}
        ropes: {$ref: '#/components/schemas/Ropes'}
    CircusQueries:
      type: object
      required: [queries]
      additionalProperties: false
      properties:
        queries: {$ref: '#/components/schemas/Positions'}
    CircusSolve:
      type: object
      required: [target, ropes, queries]
      additionalProperties: false
      properties:
        target: {$ref: '#/components/schemas/Positive'}
        ropes: {$ref: '#/components/schemas/Ropes'}
        queries: {$ref: '#/components/schemas/Positions'}
    CircusFields:
      description: The fields that a body gives, not yet checked against the problem's rules.
      type: object
      additionalProperties: false
      properties:
        target: {$ref: '#/components/schemas/Integer'}
        ropes: {$ref: '#/components/schemas/IntegerList'}
        queries: {$ref: '#/components/schemas/IntegerList'}
        report: {$ref: '#/components/schemas/Report'}
    CircusDescription:
      type: object
      required: [id, problem, size, parameters]
      properties:
        id: {$ref: '#/components/schemas/Id'}
        problem: {type: string, const: circus}
        size: {$ref: '#/components/schemas/Size'}
        parameters:
          type: object
          required: [target]
          properties: {target: {$ref: '#/components/schemas/Positive'}}
    CircusExplanations:
      type: object
      required: [explanations]
      properties:
        explanations: {type: array, maxItems: 1000, items: {$ref: '#/components/schemas/CircusExplanation'}}
    CircusExplanation:
      type: object
      required: [query, answer, steps, truncated]
      properties:
        query: {$ref: '#/components/schemas/Integer'}
        answer: {$ref: '#/components/schemas/Integer'}
        steps: {type: array, maxItems: 1000, items: {$ref: '#/components/schemas/CircusStep'}}
        truncated: {$ref: '#/components/schemas/Truncated'}
    CircusStep:
      type: object
      required: [rope, depth]
      properties:
        rope: {$ref: '#/components/schemas/Integer'}
        depth: {$ref: '#/components/schemas/Integer'}

    DeletedIndices:
      description: The indices that one pop deletes, counted from 1, in any order.
      type: array
      minItems: 1
      maxItems: 10000000
      uniqueItems: true
      items: {$ref: '#/components/schemas/Positive'}
    QueriedIndices:
      description: The index that each query asks about, counted from 1.
      type: array
      maxItems: 10000000
      items: {$ref: '#/components/schemas/Positive'}
    # From a `oneOf` of these two, OpenAPI Generator makes Java that does not compile.
    BatchPops:
      description: The number of pops for the whole batch, or an array with one for each query.
      if: {type: array}
      then: {type: array, items: {$ref: '#/components/schemas/NonNegative'}}
      else: {$ref: '#/components/schemas/NonNegative'}
    WrongQueueInstance:
      type: object
      required: [pops, indices]
      additionalProperties: false
      properties:
        pops: {$ref: '#/components/schemas/NonNegative'}
        indices: {$ref: '#/components/schemas/DeletedIndices'}
    WrongQueueQueries:
      type: object
      required: [queries]
      additionalProperties: false
      properties:
        queries: {$ref: '#/components/schemas/QueriedIndices'}
        pops: {$ref: '#/components/schemas/BatchPops'}
    WrongQueueSolve:
      type: object
      required: [pops, indices, queries]
      additionalProperties: false
      properties:
        pops: {$ref: '#/components/schemas/BatchPops'}
        indices: {$ref: '#/components/schemas/DeletedIndices'}
        queries: {$ref: '#/components/schemas/QueriedIndices'}
    WrongQueueFields:
      description: The fields that a body gives, not yet checked against the problem's rules.
      type: object
      additionalProperties: false
      properties:
        pops:
          description: A number, or an array with one for each query.
          if: {type: array}
          then: {$ref: '#/components/schemas/IntegerList'}
          else: {$ref: '#/components/schemas/Integer'}
        indices: {$ref: '#/components/schemas/IntegerList'}
        queries: {$ref: '#/components/schemas/IntegerList'}
        report: {$ref: '#/components/schemas/Report'}
    WrongQueueDescription:
      type: object
      required: [id, problem, size, parameters]
      properties:
        id: {$ref: '#/components/schemas/Id'}
        problem: {type: string, const: wrong-queue}
        size: {$ref: '#/components/schemas/Size'}
        parameters:
          type: object
          required: [pops]
          properties: {pops: {$ref: '#/components/schemas/NonNegative'}}
    WrongQueueExplanations:
      type: object
      required: [explanations]
      properties:
        explanations: {type: array, maxItems: 1000, items: {$ref: '#/components/schemas/WrongQueueExplanation'}}
    WrongQueueExplanation:
      type: object
      required: [query, answer, steps, truncated]
      properties:
        query: {$ref: '#/components/schemas/Integer'}
        answer: {$ref: '#/components/schemas/Integer'}
        steps: {type: array, maxItems: 1000, items: {$ref: '#/components/schemas/WrongQueueStep'}}
        truncated: {$ref: '#/components/schemas/Truncated'}
    WrongQueueStep:
      type: object
      required: [pops, index]
      properties:
        pops: {$ref: '#/components/schemas/Integer'}
        index: {$ref: '#/components/schemas/Integer'}

    Frequencies:
      description: The good frequencies, in any order. Repeats count once.
      type: array
      minItems: 1
      maxItems: 10000000
      items: {$ref: '#/components/schemas/Signed'}
    Samples:
      description: The samples to tune.
      type: array
      maxItems: 10000000
      items: {$ref: '#/components/schemas/Signed'}
    AutotuneInstance:
      type: object
      required: [frequencies]
      additionalProperties: false
      properties:
        frequencies: {$ref: '#/components/schemas/Frequencies'}
    AutotuneQueries:
      type: object
      required: [queries]
      additionalProperties: false
      properties:
        queries: {$ref: '#/components/schemas/Samples'}
    AutotuneSolve:
      type: object
      required: [frequencies, queries]
      additionalProperties: false
      properties:
        frequencies: {$ref: '#/components/schemas/Frequencies'}
        queries: {$ref: '#/components/schemas/Samples'}
    AutotuneFields:
      description: The fields that a body gives, not yet checked against the problem's rules.
      type: object
      additionalProperties: false
      properties:
        frequencies: {$ref: '#/components/schemas/IntegerList'}
        queries: {$ref: '#/components/schemas/IntegerList'}
        report: {$ref: '#/components/schemas/Report'}
    AutotuneDescription:
      type: object
      required: [id, problem, size, parameters]
      properties:
        id: {$ref: '#/components/schemas/Id'}
        problem: {type: string, const: autotune}
        size: {$ref: '#/components/schemas/Size'}
        parameters: {type: object, maxProperties: 0}
    AutotuneExplanations:
      type: object
      required: [explanations]
      properties:
        explanations: {type: array, maxItems: 1000, items: {$ref: '#/components/schemas/AutotuneExplanation'}}
    AutotuneExplanation:
      type: object
      required: [query, answer, steps, truncated]
      properties:
        query: {$ref: '#/components/schemas/Integer'}
        answer: {$ref: '#/components/schemas/Integer'}
        steps: {type: array, maxItems: 1000, items: {$ref: '#/components/schemas/AutotuneStep'}}
        truncated: {$ref: '#/components/schemas/Truncated'}
    AutotuneStep:
      type: object
      required: [frequency, shift]
      properties:
        frequency: {$ref: '#/components/schemas/Integer'}
        shift: {$ref: '#/components/schemas/Integer'}

    Page:
      type: object
      required: [instances, next]
      properties:
        instances: {type: array, maxItems: 1000, items: {$ref: '#/components/schemas/StoredInstance'}}
        next: {type: [string, 'null'], description: "The `after` of the next page, or null on the last."}
    StoredInstance:
      type: object
      required: [id, size, posted]
      properties:
        id: {$ref: '#/components/schemas/Id'}
        size: {type: integer, minimum: 0, description: The number of distinct values.}
        posted: {type: string, format: date-time, description: The time of the last create.}
      examples:
        - {id: abe675fbe845a4e8f63bda1ff0a7cde5, size: 3, posted: '2026-01-31T12:00:00.000Z'}
    Problems:
      type: object
      required: [problems]
      properties:
        problems: {type: array, items: {$ref: '#/components/schemas/Problem'}}
    Problem:
      type: object
      required: [name, title, summary, list, parameter, query, example]
      properties:
        name: {type: string}
        title: {type: string}
        summary: {type: string}
        list: {$ref: '#/components/schemas/Field'}
        parameter: {oneOf: [{$ref: '#/components/schemas/Field'}, {type: 'null'}]}
        query: {$ref: '#/components/schemas/Field'}
        example: {type: object, description: The body of a `solve` request.}
    Field:
      type: object
      required: [name, min, max]
      properties:
        name: {type: string}
        min: {$ref: '#/components/schemas/Integer'}
        max: {$ref: '#/components/schemas/Integer'}
        max_count: {type: integer, description: "The most values in a list, or queries in a batch."}
        repeats: {type: string, enum: [merged, refused], description: What becomes of a repeat in the list.}
        per_query: {type: boolean, description: Whether a batch may override the parameter.}
    Error:
      description: Problem details, as in RFC 9457.
      type: object
      required: [status, title, code, detail]
      properties:
        status: {type: integer}
        title: {type: string}
        code: {$ref: '#/components/schemas/ErrorCode'}
        detail: {type: string, description: "What is wrong, where, and what would be right."}
        cause: {type: string, description: "What is wrong, with no place and no remedy."}
        advice: {type: string, description: How to mend the input.}
        file_advice: {type: string, description: How to mend the input if it is a file.}
        report: {$ref: '#/components/schemas/Report'}
        field:
          description: The field at fault, the URL parameter that settles the refusal, or `id` for a missing instance.
          type: string
        index: {type: integer, minimum: 0, description: "The value's place in that field, counted from 0."}
        line:
          description: The line at which the body cannot be read, counted from 1.
          type: integer
          format: int64
          minimum: 1
        columns:
          description: The first columns of a table that was refused for want of `column` or of another option.
          type: array
          items: {type: string}
    Report:
      description: How a body was read. A JSON body may carry it, and it is then ignored.
      type: object
      properties:
        object: {type: boolean, description: Whether the body is a JSON object.}
        delimiter: {type: [string, 'null'], description: "As the parameter names it. A single column has none."}
        header: {type: [integer, 'null'], description: "The header's line, counted from 1."}
        width: {type: integer, description: "How many columns the table has, or 0 if the body is no table."}
        columns:
          description: The first 16,384 columns.
          type: array
          items: {$ref: '#/components/schemas/ReportedColumn'}
        column: {type: [integer, 'null'], description: "The place of the column that was read, from 1."}
        skipped: {$ref: '#/components/schemas/Skipped'}
    ReportedColumn:
      type: object
      properties:
        name: {type: [string, 'null']}
        first: {type: string, description: The start of its cell in the first row.}
    Skipped:
      description: The lines that gave no value, by kind. Empty lines at the ends count only in a single column.
      type: object
      properties:
        titles: {$ref: '#/components/schemas/Tally'}
        headers: {$ref: '#/components/schemas/Tally'}
        counts: {$ref: '#/components/schemas/Tally'}
        empty_start: {$ref: '#/components/schemas/Tally'}
        empty_between: {$ref: '#/components/schemas/Tally'}
        empty_end: {$ref: '#/components/schemas/Tally'}
    Tally:
      type: object
      properties:
        count: {type: integer}
        lines: {type: array, items: {type: integer}, description: The first ten.}
    ErrorCode:
      type: string
      enum: [malformed, unauthorized, forbidden, not_found, method_not_allowed, not_acceptable, timeout,
             too_large, unsupported_media_type, invalid, overflow, corrupt, internal, overloaded,
             store_unavailable, store_full, precondition_failed]
