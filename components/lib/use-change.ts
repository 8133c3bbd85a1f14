import { type UseMutationResult, useMutation } from "@tanstack/react-query";
import { toast } from "sonner";
import { queryClient } from "./api";

/** Runs a request, then says so and closes the dialog. */
export function useChange(
  done: string,
  onClose: () => void,
): UseMutationResult<unknown, Error, () => Promise<unknown>> {
  return useMutation({
    mutationFn: (request: () => Promise<unknown>) => request(),
    onSuccess() {
      // Admins may have changed their own access, which every screen depends on.
      void queryClient.invalidateQueries();
      toast(done);
      onClose();
    },
  });
}
