// A compaction provider that needs no model: its summary is a list of what the users asked.
// To try it, copy this file beside tacet.json and add:
//
//   plugins: { load: [{ path: "./requests-plugin.mjs" }] },
//   agents: { defaults: { compaction: { provider: "requests" } } },

const NEWEST = 20;

const firstLine = ({ content }) =>
  content
    .find((block) => block.type === "text")
    ?.text.split("\n")[0]
    .slice(0, 120);

/** @type {import("tacet/plugin").Plugin} */
export default function requestsPlugin(api) {
  api.registerCompactionProvider({
    id: "requests",
    label: "List of requests",
    summarize({ messages, previousSummary = "" }) {
      const earlier = previousSummary.split("\n").filter((line) => line.startsWith("- "));
      const asked = messages.filter((message) => message.role === "user" && !message.synthetic);
      const lines = [...earlier, ...asked.map((message) => `- ${firstLine(message)}`)];
      return ["The users asked, oldest first:", ...lines.slice(-NEWEST)].join("\n");
    },
  });

  api.on("after_compaction", ({ status, compactedCount }) => {
    console.log(`requests: compaction ${status}, ${compactedCount} messages condensed`);
  });
}
