export { Maintenance as default } from "@/components/admin/maintenance";
