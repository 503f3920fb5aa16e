// What Jobscope is compared with. Each works on the files chosen in the page's input.
import * as duckdb from "@duckdb/duckdb-wasm";

const chosen = () => [...document.querySelector("input").files];

async function timed(act) {
  const began = performance.now();
  await act();
  return performance.now() - began;
}

/** Thirty-two at a time, as Jobscope reads them. */
async function timeEach(read) {
  const queue = chosen().values();
  const lane = async () => {
    for (const file of queue) await read(file);
  };
  return { ms: await timed(() => Promise.all(Array.from({ length: 32 }, lane))) };
}

async function discard(file) {
  if (file.size <= 2 ** 20) return file.arrayBuffer();
  const reader = file.stream().getReader({ mode: "byob" });
  let buffer = new ArrayBuffer(2 ** 22);
  for (;;) {
    const { done, value } = await reader.read(new Uint8Array(buffer));
    if (done) return;
    buffer = value.buffer;
  }
}

/** One object for each record, from a regular expression. It knows nothing of what the values mean. */
async function parse(file, records) {
  let [unfinished, record] = ["", {}];
  for await (const chunk of file.stream().pipeThrough(new TextDecoderStream())) {
    const text = unfinished + chunk;
    const end = text.lastIndexOf("\n") + 1;
    for (const match of text.slice(0, end).matchAll(/(\w[\w:/]*)=(\S*)/g)) {
      if (match[1] === "JobId") {
        record = {};
        records.push(record);
      }
      record[match[1]] = match[2];
    }
    unfinished = text.slice(end);
  }
}

async function connect() {
  const database = new duckdb.AsyncDuckDB(new duckdb.VoidLogger(), new Worker("duckdb-browser-eh.worker.js"));
  await database.instantiate(new URL("duckdb-eh.wasm", location).href);
  await database.registerFileHandle("input", chosen()[0], duckdb.DuckDBDataProtocol.BROWSER_FILEREADER, true);
  return database.connect();
}

const LOAD = "CREATE TABLE lines AS FROM read_csv('input', delim = '|', quote = '', all_varchar = true)";

// Not timed: one typed row for each job, as Jobscope has after loading.
const PREPARE = `CREATE TABLE jobs AS SELECT
    j.JobID::INT AS id, j.JobName AS name, j.User AS login, j.Account AS account, j.Partition AS part, j.State AS state,
    j.NodeList AS node, j.AllocCPUS::INT AS cpus, j.Submit::TIMESTAMP AS submit, j.Start::TIMESTAMP AS began,
    date_diff('second', j.Start::TIMESTAMP, j."End"::TIMESTAMP) AS run,
    rtrim(s.MaxRSS, 'K')::BIGINT AS peak, rtrim(j.ReqMem, 'M')::BIGINT * 1024 AS held
  FROM lines j JOIN lines s ON s.JobID = j.JobID || '.batch' ORDER BY id`;

// Jobscope's answer has the count and the first rows, and leaves every other row ready to be scrolled to.
const rows = (where, order) => [
  `CREATE OR REPLACE TABLE shown AS SELECT id FROM jobs WHERE ${where} ORDER BY ${order}`,
  "SELECT * FROM jobs WHERE id IN (SELECT id FROM shown LIMIT 50)",
];
const groups = (key) => [
  `SELECT ${key}, count(*) AS n, sum(cpus * run), histogram(state) FROM jobs GROUP BY 1 ORDER BY n DESC LIMIT 50`,
];
const QUERIES = {
  "Filter by state and memory": rows("state = 'FAILED' AND peak > held * 0.5", "id"),
  "Filter by text": rows(["name", "login", "account", "part", "node"].map((it) => `${it} ILIKE '%mesh-12%'`).join(" OR "), "id"),
  "Filter by node": rows("node = 'cn0042'", "id"),
  "Sort by run time": rows("true", "run DESC, id"),
  "Sort by name": rows("true", "name, id"),
  "Group by user": groups("login"),
  "Group by node": groups("node"),
  "Group by name": groups("name"),
};

window.peers = {
  read: () => timeEach(discard),

  JavaScript() {
    const records = [];
    return timeEach((file) => parse(file, records));
  },

  async DuckDB() {
    const connection = await connect();
    return { ms: await timed(() => connection.query(LOAD)) };
  },

  async queries() {
    const [connection, times] = [await connect(), {}];
    await connection.query(`${LOAD}; ${PREPARE}`);
    for (const [name, statements] of Object.entries(QUERIES)) {
      times[name] = await timed(() => connection.query(statements.join(";")));
    }
    return times;
  },
};
