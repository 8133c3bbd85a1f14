export { Privacy as default } from "@/components/settings/privacy";
