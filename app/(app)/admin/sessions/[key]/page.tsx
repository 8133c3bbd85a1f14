export { Review as default } from "@/components/admin/review";
