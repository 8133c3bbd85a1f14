export { ApprovalsScreen as default } from "@/components/approvals/screen";
