import { excelFile } from "./documents";

/** A workbook, and a command that adds up its amounts and draws them. */
export function salesChart(word = "North", amounts = [1200.5, 34]) {
  const rows = amounts.map((amount, i) => [`${word} ${i}`, amount]);
  const file = excelFile("sales.xlsx", {
    Notes: [["None"]],
    "İlk çeyrek": [["region", "amount"], ...rows],
  });
  const command = `python3 - <<'END'
import csv
rows = list(csv.DictReader(open("sales.xlsx.İlk çeyrek.csv")))
total = sum(float(row["amount"]) for row in rows)
with open("chart.svg", "w") as svg:
    svg.write('<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 400 200">')
    for i, row in enumerate(rows):
        width = 280 * float(row["amount"]) / total
        svg.write(f'<text x="10" y="{50 + 60 * i}">{row["region"]}</text>')
        svg.write(f'<rect x="100" y="{30 + 60 * i}" width="{width}" height="30" fill="teal"/>')
    svg.write(f'<text x="10" y="180">Total: {total}</text></svg>')
print(total)
END`;
  return { file, command };
}

export const RUNAWAYS = {
  "a busy loop in bash": "while true; do :; done",
  "a busy loop in Python": "python3 -c 'while True: pass'",
  "an allocation in Python": `python3 -c 'a = []\nwhile True: a.append(b"x" * 10**7)'`,
  "an allocation in JavaScript": "js-exec -c 'for (const a = []; ; ) a.push(Array(1e6).fill(1))'",
};
