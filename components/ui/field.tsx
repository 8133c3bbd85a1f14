import clsx from "clsx";
import { ChevronDown } from "lucide-react";
import { type ComponentProps, type ReactNode, type SubmitEvent, useId } from "react";

// Safari on a phone zooms in on a field whose text is under 16 px.
const CONTROL =
  "w-full rounded-lg border border-edge/70 bg-raised px-3 text-sm -outline-offset-1 disabled:opacity-60 pointer-coarse:text-[16px]";

export function Input(props: ComponentProps<"input">): ReactNode {
  return <input {...props} className={clsx(CONTROL, "h-9", props.className)} />;
}

/** With autocomplete, browsers save what is typed to disk with the tab, and it may be incognito. */
export function Textarea(props: ComponentProps<"textarea">): ReactNode {
  return (
    <textarea autoComplete="off" {...props} className={clsx(CONTROL, "py-2", props.className)} />
  );
}

export function Select({ className, ...props }: ComponentProps<"select">): ReactNode {
  return (
    <span className={clsx("relative block", className)}>
      <select {...props} className={clsx(CONTROL, "h-9 appearance-none truncate pr-8")} />
      <ChevronDown className="pointer-events-none absolute inset-y-0 right-2.5 my-auto text-soft" />
    </span>
  );
}

/** The choices of a `Select`, from their labels by value. */
export function Options({ labels }: { labels: Record<string, string> }): ReactNode {
  return Object.entries(labels).map(([value, label]) => (
    <option key={value} value={value}>
      {label}
    </option>
  ));
}

interface FieldProps {
  label: string;
  hint?: ReactNode;
  children: ReactNode;
}

/** Labels the one control inside it. */
export function Field({ label, hint, children }: FieldProps): ReactNode {
  return (
    <div>
      <label className="block">
        <span className="mb-1.5 block text-sm font-medium">{label}</span>
        {children}
      </label>
      {hint && <p className="mt-1.5 text-xs text-soft">{hint}</p>}
    </div>
  );
}

interface SwitchProps {
  checked: boolean;
  onChange: (checked: boolean) => void;
  disabled?: boolean;
  children: ReactNode;
}

export function Switch({ checked, onChange, disabled, children }: SwitchProps): ReactNode {
  const id = useId();
  return (
    <span className="inline-flex items-center gap-2.5">
      <label htmlFor={id} className="flex cursor-pointer items-center gap-1.5 text-sm font-medium">
        {children}
      </label>
      <button
        id={id}
        type="button"
        role="switch"
        aria-checked={checked}
        disabled={disabled}
        onClick={() => onChange(!checked)}
        className="group shrink-0 rounded-full disabled:opacity-45"
      >
        <span className="mx-auto block h-5 w-9 rounded-full bg-edge p-0.5 group-aria-checked:bg-accent">
          <span className="block size-4 rounded-full bg-white transition-transform group-aria-checked:translate-x-4 group-aria-checked:bg-on-accent" />
        </span>
      </button>
    </span>
  );
}

interface RadiosProps<T> {
  label: string;
  value: T;
  options: readonly { value: T; label: string; hint: string }[];
  onChange: (value: T) => void;
}

export function Radios<T extends string>(props: RadiosProps<T>): ReactNode {
  const name = useId();
  return (
    <fieldset>
      <legend className="mb-1.5 text-sm font-medium">{props.label}</legend>
      <div className="divide-y overflow-hidden rounded-xl border">
        {props.options.map(({ value, label, hint }) => (
          <label
            key={value}
            className="flex cursor-pointer items-center gap-3 px-3 py-2 text-sm has-checked:bg-accent/6"
          >
            <input
              type="radio"
              name={name}
              checked={value === props.value}
              onChange={() => props.onChange(value)}
              className="accent-accent"
            />
            <span>
              <span className="block font-medium">{label}</span>
              <span className="text-xs text-soft">{hint}</span>
            </span>
          </label>
        ))}
      </div>
    </fieldset>
  );
}

/** The text of a form's field, by its name. */
export type ValueOf = (name: string) => string;

type FormProps = Omit<ComponentProps<"form">, "onSubmit"> & {
  onSubmit: (valueOf: ValueOf) => void;
};

export function Form({ onSubmit, className = "space-y-4", ...props }: FormProps): ReactNode {
  function submit(event: SubmitEvent<HTMLFormElement>): void {
    event.preventDefault();
    const data = new FormData(event.currentTarget);
    onSubmit((name) => (data.get(name) as string | null) ?? "");
  }
  // POST keeps the fields out of the address if the form is sent before its script has loaded.
  return <form method="post" {...props} className={className} onSubmit={submit} />;
}

type FilePickerProps = ComponentProps<"input"> & { onChoose: (files: File[]) => void };

/** It is hidden: a button opens it, by a `click` on its ref. */
export function FilePicker({ onChoose, ...props }: FilePickerProps): ReactNode {
  return (
    <input
      {...props}
      type="file"
      hidden
      autoComplete="off"
      onChange={({ target }) => {
        onChoose([...(target.files ?? [])]);
        // Or choosing the same file again would be no change.
        target.value = "";
      }}
    />
  );
}
