import { keepInView } from "./keep-in-view";
import type { VersionStep } from "./transcript-context";

/** Puts the new version's arrow where the pressed one was, with the focus, for the next press. */
export function showStep(
  box: HTMLElement,
  { entryId, label, top }: VersionStep,
  scrollTo: (top: number) => void,
): () => void {
  const selector = `[data-versions="${CSS.escape(entryId)}"] [aria-label="${label}"]`;
  return keepInView(box, () => {
    const arrow = box.querySelector<HTMLElement>(selector);
    if (!arrow) return;
    arrow.focus({ preventScroll: true });
    const offset = arrow.getBoundingClientRect().top - top;
    if (Math.abs(offset) > 1) scrollTo(box.scrollTop + offset);
  });
}
