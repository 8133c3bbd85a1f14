export { SessionList as default } from "@/components/admin/session-list";
