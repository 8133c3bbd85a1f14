import { Plus, X } from "lucide-react";
import type { ChangeEvent, ReactNode } from "react";
import type { ListedModel } from "@/server/admin/provider-edits";
import { Button, IconButton } from "../ui/button";
import { Field, Input } from "../ui/field";

/** A model as it is being typed. */
export type ModelText = Record<"id" | "window" | "input" | "output", string>;

export const NO_MODEL: ModelText = { id: "", window: "", input: "", output: "" };

export const toText = ({ id, contextWindow, cost }: ListedModel): ModelText => ({
  id,
  window: String(contextWindow ?? ""),
  input: String(cost?.input ?? ""),
  output: String(cost?.output ?? ""),
});

export const fromText = ({ id, window, input, output }: ModelText): ListedModel => ({
  id: id.trim(),
  contextWindow: window ? Number(window) : undefined,
  cost: input || output ? { input: Number(input), output: Number(output) } : undefined,
});

interface Props {
  models: ModelText[];
  /** A model ID of this provider. */
  example?: string;
  onChange: (models: ModelText[]) => void;
}

export function ModelFields({ models, example, onChange }: Props): ReactNode {
  return (
    <div className="space-y-2">
      {models.map((model, i) => {
        const bind = (field: keyof ModelText) => ({
          value: model[field],
          onChange: ({ target }: ChangeEvent<HTMLInputElement>) =>
            onChange(models.with(i, { ...model, [field]: target.value })),
        });
        return (
          <div
            key={i}
            role="group"
            aria-label={`Model ${i + 1}`}
            className="flex items-end gap-1 rounded-xl bg-wash/60 p-3"
          >
            <div className="grid flex-1 grid-cols-2 gap-2 sm:grid-cols-[2.2fr_1.3fr_1fr_1fr] max-sm:[&>:nth-child(-n+2)]:col-span-2">
              <Field label="Model ID">
                <Input
                  {...bind("id")}
                  required
                  placeholder={example && `Such as ${example}`}
                  autoCapitalize="none"
                  spellCheck={false}
                />
              </Field>
              <Field label="Context window">
                <Input {...bind("window")} type="number" min={1} placeholder="Optional" />
              </Field>
              <Field label="Input $">
                <Input {...bind("input")} type="number" min={0} step="any" placeholder="Optional" />
              </Field>
              <Field label="Output $">
                <Input
                  {...bind("output")}
                  type="number"
                  min={0}
                  step="any"
                  placeholder="Optional"
                />
              </Field>
            </div>
            {models.length > 1 && (
              <IconButton
                label={`Remove model ${i + 1}`}
                icon={X}
                onClick={() => onChange(models.toSpliced(i, 1))}
                className="-mr-1.5 mb-0.5"
              />
            )}
          </div>
        );
      })}
      <div className="flex items-start justify-between gap-3">
        <p className="text-xs text-soft">
          The ID is the provider&apos;s own name for the model. Prices are per million tokens, and
          let Usage show cost.
        </p>
        <Button
          size="sm"
          variant="ghost"
          icon={Plus}
          onClick={() => onChange([...models, NO_MODEL])}
        >
          Add model
        </Button>
      </div>
    </div>
  );
}
