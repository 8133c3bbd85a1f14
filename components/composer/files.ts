export interface Upload {
  name: string;
  /** Base64. */
  data: string;
  size: number;
  /** A data address, for an image. */
  preview?: string;
}

// The gateway enforces both. Checking here spares the upload.
const MOST_BYTES = 10 * 1024 * 1024;
const MOST_FILES = 10;
/** Base64 and the message must fit in a request of 20 MB. */
const MOST_BYTES_TOGETHER = 14 * 1024 * 1024;

const IMAGES = ["image/png", "image/jpeg", "image/gif", "image/webp"];

function toDataUrl(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result as string);
    reader.onerror = () => reject(new Error(`${file.name} cannot be read. Choose it again.`));
    reader.readAsDataURL(file);
  });
}

/** Throws, with what to do instead, if the file cannot join those already attached. */
export async function toUpload(file: File, attached: Upload[]): Promise<Upload> {
  const { name, size, type } = file;
  if (size === 0) throw new Error(`${name} is empty. Choose another file.`);
  if (size > MOST_BYTES)
    throw new Error(`${name} is over the limit of 10 MB. Attach a smaller file.`);
  const together = attached.reduce((sum, upload) => sum + upload.size, size);
  if (attached.length === MOST_FILES || together > MOST_BYTES_TOGETHER) {
    throw new Error(`A message holds 10 files and 14 MB. Send ${name} with the next one.`);
  }
  const url = await toDataUrl(file);
  const data = url.slice(url.indexOf(",") + 1);
  return { name, size, data, preview: IMAGES.includes(type) ? url : undefined };
}
