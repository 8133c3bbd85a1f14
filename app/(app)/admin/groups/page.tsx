export { Groups as default } from "@/components/people/groups";
