export { Overview as default } from "@/components/admin/overview";
