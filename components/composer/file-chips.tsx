import { FileText, X } from "lucide-react";
import type { ReactNode } from "react";
import { IconButton } from "../ui/button";
import type { Upload } from "./files";

interface Props {
  files: Upload[];
  onRemove: (file: Upload) => void;
}

export function FileChips({ files, onRemove }: Props): ReactNode {
  return (
    <ul aria-label="Attachments" className="flex flex-wrap gap-2 px-3 pt-3">
      {files.map((file, index) => (
        <li
          key={index}
          className="flex h-10 max-w-60 items-center gap-2 rounded-xl border pr-0.5 pl-2 text-sm"
        >
          {file.preview ? (
            <img src={file.preview} alt="" className="size-6 rounded object-cover" />
          ) : (
            <FileText className="text-soft" />
          )}
          <span className="truncate">{file.name}</span>
          <IconButton label={`Remove ${file.name}`} icon={X} onClick={() => onRemove(file)} />
        </li>
      ))}
    </ul>
  );
}
