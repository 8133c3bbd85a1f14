import { useEffect } from "react";

const AREAS = "nav, main, [role=dialog], [role=region]";

function areasAround(element: Element): HTMLElement[] {
  const area = element.parentElement?.closest<HTMLElement>(AREAS);
  return area ? [area, ...areasAround(area)] : [];
}

function focusArea(area: HTMLElement): void {
  if (!area.hasAttribute("tabindex")) {
    // Only for now, or every click on its text would focus it.
    area.tabIndex = -1;
    area.addEventListener("blur", () => area.removeAttribute("tabindex"), { once: true });
  }
  area.focus({ preventScroll: true });
}

/** When the focused control goes, as an archived thread's does, the area around it takes the focus. */
export function useFocusRescue(): void {
  useEffect(() => {
    let last: { element: Element; areas: HTMLElement[] } | undefined;
    function remember({ target }: FocusEvent): void {
      if (target instanceof Element) last = { element: target, areas: areasAround(target) };
    }
    const observer = new MutationObserver(() => {
      if (!last || last.element.isConnected) return;
      const area = last.areas.find(({ isConnected }) => isConnected);
      last = undefined;
      if (area && document.activeElement === document.body) focusArea(area);
    });
    observer.observe(document.body, { childList: true, subtree: true });
    addEventListener("focusin", remember);
    return () => {
      observer.disconnect();
      removeEventListener("focusin", remember);
    };
  }, []);
}
