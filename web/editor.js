// The fields of one problem, and the requests that they stand for.

import { Field } from "./field.js";

/** @typedef {Awaited<ReturnType<Editor["batch"]>>} Batch */

/** @param {{member: Blob}[]} parts */
const jsonObject = (parts) => new Blob(["{", ...parts.flatMap(({ member }) => [", ", member]).slice(1), "}"]);

export class Editor {
  /** The id of the stored instance that the fields hold, until they are edited. */
  storedId = "";

  /**
   * @param {import("./api.js").Problem} problem
   * @param {{edited: () => void, opened: (file: File, field: Field) => void}} listener
   */
  constructor(problem, { edited, opened }) {
    const listener = {
      opened,
      edited: (/** @type {Field} */ field) => {
        if (field !== this.queries) this.storedId = "";
        edited();
      },
    };
    this.problem = problem;
    this.parameter = problem.parameter && new Field(problem.parameter.name, "parameter", listener);
    this.list = new Field(problem.list.name, "list", listener);
    this.queries = new Field("queries", "queries", listener);
    this.instanceFields = this.parameter ? [this.parameter, this.list] : [this.list];
    this.fields = [...this.instanceFields, this.queries];
    this.fillWithExample();
  }

  /** @param {import("./read.js").Texts} texts Fields that it leaves out stay as they are. */
  fill(texts) {
    for (const field of this.fields.filter(({ name }) => name in texts)) {
      field.text = texts[field.name];
      if (field !== this.queries) this.storedId = "";
    }
  }

  fillWithExample() {
    const members = Object.entries(this.problem.example);
    this.fill(Object.fromEntries(members.map(([name, value]) => [name, [value].flat().join(", ")])));
  }

  /**
   * The field that an error is about: the one that raised it, or the one that it starts by naming.
   * @param {Error} error
   */
  blamedFor(error) {
    const names = this.fields.map(({ name }) => name);
    const named = new RegExp(`^\\W?(${names.join("|")})\\b`).exec(error.message)?.[1];
    return this.fields.find((field) => field === Reflect.get(error, "field") || field.name === named);
  }

  /** The body that stores the instance. */
  async instance() {
    return jsonObject(await Promise.all(this.instanceFields.map((field) => field.read())));
  }

  /** The request that answers the queries, and the integers in it. */
  async batch() {
    const { problem, storedId } = this;
    const [parameter, list, queries] = await Promise.all([
      this.parameter?.read(),
      this.list.read(),
      this.queries.read(),
    ]);
    const root = storedId ? `${problem.name}/instances/${storedId}` : problem.name;
    return {
      problem: problem.name,
      path: `${root}/${storedId ? "queries" : "solve"}`,
      explainPath: `${root}/explain`,
      body: jsonObject(storedId ? [queries] : [...(parameter ? [parameter] : []), list, queries]),
      parameter: parameter?.values[0] ?? 0n,
      list: list.values,
      queries: queries.values,
    };
  }
}
