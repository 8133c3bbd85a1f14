// A module of its own, so that a page without formulas loads neither these styles nor their fonts.
import "katex/dist/katex.min.css";
