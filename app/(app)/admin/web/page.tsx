export { Web as default } from "@/components/admin/web";
