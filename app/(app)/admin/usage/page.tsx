export { TeamUsage as default } from "@/components/usage/screens";
