export { OwnUsage as default } from "@/components/usage/screens";
