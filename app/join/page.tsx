export { Join as default } from "@/components/auth/join";
