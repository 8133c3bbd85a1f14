export { Files as default } from "@/components/settings/files";
