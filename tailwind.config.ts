import typography from "@tailwindcss/typography";
import type { Config } from "tailwindcss";

/** app/globals.css gives each a value for light, dark and incognito. */
const COLORS = [
  ...["canvas", "panel", "raised", "wash", "line", "edge", "ink", "soft"],
  ...["accent", "on-accent", "danger", "warning", "veil"],
];

export default {
  theme: {
    extend: {
      colors: Object.fromEntries(COLORS.map((name) => [name, `var(--${name})`])),
      fontFamily: { sans: ['"Inter Variable"', "system-ui", "sans-serif"] },
      fontSize: { sm: ["0.84375rem", "1.25rem"], base: ["0.9375rem", "1.5rem"] },
      boxShadow: {
        card: "0 1px 2px rgb(0 0 0 / 0.04), 0 4px 16px -6px rgb(0 0 0 / 0.07)",
        float: "0 2px 6px rgb(0 0 0 / 0.06), 0 16px 40px -10px rgb(0 0 0 / 0.25)",
      },
      keyframes: { appear: { from: { opacity: "0" } } },
      animation: { appear: "appear 120ms ease-out" },
      typography: {
        DEFAULT: {
          css: {
            "--tw-prose-body": "var(--ink)",
            "--tw-prose-headings": "var(--ink)",
            "--tw-prose-bold": "var(--ink)",
            "--tw-prose-code": "var(--ink)",
            "--tw-prose-links": "var(--accent)",
            "--tw-prose-quotes": "var(--soft)",
            "--tw-prose-counters": "var(--soft)",
            "--tw-prose-bullets": "var(--edge)",
            "--tw-prose-hr": "var(--line)",
            "--tw-prose-quote-borders": "var(--line)",
            "--tw-prose-th-borders": "var(--edge)",
            "--tw-prose-td-borders": "var(--line)",
            maxWidth: "none",
            fontSize: "inherit",
            lineHeight: "1.65",
            "p, ul, ol": { marginTop: "0.75em", marginBottom: "0.75em" },
            li: { marginTop: "0.2em", marginBottom: "0.2em" },
            h1: { fontSize: "1.3em", fontWeight: "600", margin: "1.2em 0 0.5em" },
            h2: { fontSize: "1.12em", fontWeight: "600", margin: "1.2em 0 0.4em" },
            h3: { fontSize: "1em", margin: "1.2em 0 0.3em" },
            table: { marginTop: "0", marginBottom: "0" },
            blockquote: { fontStyle: "normal", fontWeight: "400", quotes: "none" },
            ".task-list-item": { listStyle: "none" },
            ".task-list-item input": { marginInline: "-1.5em 0.4em" },
            code: {
              fontWeight: "400",
              background: "var(--wash)",
              padding: "0.15em 0.35em",
              borderRadius: "0.3em",
            },
            "code::before": { content: "none" },
            "code::after": { content: "none" },
          },
        },
      },
    },
  },
  plugins: [typography],
} satisfies Config;
