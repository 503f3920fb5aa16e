// Runs before the page's script. It acts through the page's controls, and watches the worker's messages for the end.
{
  const now = () => performance.now();
  const find = (selector) => document.querySelector(selector);
  const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  const frame = () => new Promise(requestAnimationFrame);
  const afterEffects = (act) => scheduler.postTask(act, { priority: "user-blocking" });
  const seen = { asked: 0, answers: [], drawn: [], busy: 0, longestTask: 0 };

  // The first byte of a message says what it is: Ask is 0 on the way in, and Answer 1 on the way out.
  window.Worker = class extends Worker {
    postMessage(parts) {
      seen.asked += parts[0][0] === 0;
      super.postMessage(parts);
    }

    set onmessage(receive) {
      super.onmessage = (event) => {
        const began = now();
        seen.worker ??= began;
        receive(event);
        if (event.data[0] !== 1) return;
        seen.answers.push(began);
        afterEffects(() => {
          document.body.getBoundingClientRect();
          const work = now() - began;
          seen.drawn.push(now());
          requestAnimationFrame(() => {
            const painting = now();
            afterEffects(() => {
              seen.busy = Math.max(seen.busy, work + now() - painting);
              seen.asked -= 1;
            });
          });
        });
      };
    }
  };

  addEventListener("change", () => (seen.began ??= now()), true);
  new PerformanceObserver((list) => {
    for (const task of list.getEntries()) {
      const share = task.startTime + task.duration - Math.max(task.startTime, seen.began ?? Infinity);
      seen.longestTask = Math.max(seen.longestTask, share);
    }
  }).observe({ type: "longtask" });

  const loaded = new Promise((resolve) => {
    const observer = new MutationObserver(async () => {
      if (find(".samples")) seen.page ??= now();
      if (find(".rows a")) seen.firstRows ??= now();
      const count = find("[role=status]")?.textContent.match(/^([\d,]+) jobs? from/)?.[1];
      if (!count) return;
      observer.disconnect();
      await frame();
      const [ms, firstRows] = [now(), seen.firstRows ?? now()].map((time) => time - seen.began);
      resolve({ ms, firstRows, jobs: Number(count.replaceAll(",", "")) });
    });
    observer.observe(document.body, { subtree: true, childList: true, characterData: true });
  });

  async function timed(name, act) {
    await pause(100);
    Object.assign(seen, { answers: [], drawn: [], busy: 0 });
    const began = now();
    act();
    do await pause(50);
    while (seen.asked > 0 || find(".loading"));
    if (seen.drawn.length === 0) throw new Error(`${name} asked the worker nothing`);
    const [answer, first, all] = [seen.answers[0], seen.drawn[0], seen.drawn.at(-1)].map((time) => time - began);
    return { name, answer, first, all, busy: seen.busy };
  }

  const withText = (selector, text) => [...document.querySelectorAll(selector)].find((it) => it.textContent.startsWith(text));
  const press = (text) => () => withText("button, label, a", text).click();
  const key = (key) => () => document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
  const set = (selector, value, event) => () => {
    find(selector).value = value;
    find(selector).dispatchEvent(new Event(event, { bubbles: true }));
  };
  const filter = (text) => async () => {
    set("[aria-label='Filter jobs']", text, "input")();
    // Closed suggestions are not asked for.
    find("[aria-label='Filter jobs']").dispatchEvent(new Event("blur"));
  };
  const group = (name) => () => set("[aria-label=Group]", withText("option", `Group: ${name}`).value, "change")();
  const tab = (name) => () => withText("[role=tab]", name).click();
  const keyIn = (selector, key) => () => find(selector).dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
  const addLog = () => {
    const data = new DataTransfer();
    data.items.add(new File(["slurmstepd: error: *** JOB 2000007 ON cn1 CANCELLED AT 2026-01-02T00:00:00 ***\n"], "slurm-2000007.out"));
    find("#open-files").files = data.files;
    find("#open-files").dispatchEvent(new Event("change"));
  };
  const removeLog = () => withText(".files > li", "slurm-2000007").querySelector("button").click();
  const inMenu = (menu, item) => async () => {
    press(menu)();
    await pause(0);
    press(item)();
  };
  const notch = () => {
    const isLeftToBrowser = find(".rows").dispatchEvent(new WheelEvent("wheel", { deltaY: 150, bubbles: true, cancelable: true }));
    if (isLeftToBrowser) find(".jobs").scrollTop += 150;
  };
  const compare = () => {
    for (const row of [0, 1, 2]) find(`#row-${row} input`).click();
    press("Compare")();
  };
  // A step with no name only sets the scene. One that ends in "…" is timed until its last answer.
  const tours = {
    list: [
      ["Filter by state and memory", filter("state:failed mem>50%")],
      ["Filter by text", filter("mesh-12")],
      ["Filter by node", filter("node:cn0042")],
      ["Clear the filter", filter("")],
      ["Suggest users", set("[aria-label='Filter jobs']", "user:", "input")],
      ["", filter("")],
      ["Sort by run time", press("Ran")],
      ["Sort by name", press("Name")],
      ["Sort by id", () => find("[role=columnheader] button").click()],
      ["Group by user", group("user")],
      ["Group by node", group("node")],
      ["Group by name", group("name")],
      ["", group("none")],
      ["Scroll by a notch of the wheel", notch],
      ["Scroll to the last row", () => (find(".jobs").scrollTop = 1e9)],
      ["Zoom", key("w")],
      ["Open a job…", () => find(".rows a").click()],
      ["Back to the list", () => history.back()],
      ["Open another job…", () => find(".rows > div > :nth-child(2) a").click()],
      ["", () => history.back()],
      ["", () => (find(".jobs").scrollTop = 0)],
      ["Compare three", compare],
      ["", () => history.back()],
      // With jobs ticked, only they would be exported.
      ["Filter by any field, the first time", () => {
        press("Clear")();
        filter("MaxRSS>1G")();
      }],
      ["", filter("")],
      ["Nodes tab…", tab("Nodes")],
      ["Zoom the nodes", keyIn(".node-map", "+")],
      ["", tab("Jobs")],
      // This also drops what the Nodes tab worked out, which the Usage tab would use.
      ["Add a small file…", addLog],
      ["Usage tab…", tab("Usage")],
      ["Usage by user…", group("user")],
      ["", tab("Jobs")],
      ["", press("Files")],
      ["Remove it…", removeLog],
      ["Suggested request", press("Suggested request")],
      ["Report…", inMenu("Export", "Share report")],
      ["Export CSV…", inMenu("Export", "Export CSV")],
      ["Export JSON…", inMenu("Export", "Export JSON")],
      ["Export trace…", inMenu("Export", "Export trace")],
      ["Hide identities…", press("Hide identities")],
    ],
    job: [
      ["Zoom", key("w")],
      ["Pan", key("d")],
      ["Previous capture", key(",")],
      ["Find a field", set("main input[type=search]", "time", "input")],
      ["Source text", press("Source text")],
      ["Report…", inMenu("Export", "Share report")],
      ["Export SVG…", inMenu("Export", "Export timeline as SVG")],
      ["Export PNG…", inMenu("Export", "Export timeline as PNG")],
      ["Hide identities…", press("Hide identities")],
    ],
    log: [
      ["Open the Log tab…", tab("Log")],
      ["Search all of it…", () => {
        set(".log-search input", "not in the log", "input")();
        keyIn(".log-search input", "Enter")();
      }],
    ],
    sweep: [
      ["Filter by cause…", filter("cause:program")],
      ["Filter by a log's text…", filter("log:fold2000123")],
      ["", filter("")],
      ["Open a job…", () => find(".rows a").click()],
    ],
    chain: [
      ["Open the job that failed…", () => find(".rows a").click()],
      ["Related jobs…", tab("Related")],
      ["Export CSV…", inMenu("Export", "Export CSV")],
    ],
  };

  window.probe = {
    started: () => ({ page: seen.page, worker: seen.worker }),

    async loaded() {
      const [result, channel] = [await loaded, new BroadcastChannel("memory")];
      channel.postMessage(null);
      const { data } = await new Promise((resolve) => (channel.onmessage = resolve));
      return { ...result, megabytes: data / 1e6, longestTask: seen.longestTask };
    },

    async tour(name) {
      const results = [];
      for (const [title, act] of tours[name]) {
        const result = await timed(title.replace("…", ""), act);
        if (title) results.push(title.endsWith("…") ? { ...result, first: result.all } : result);
        if (title) find("dialog").close();
      }
      return results;
    },
  };
}
