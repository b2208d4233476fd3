; ModuleID = 'histogram.cu'
source_filename = "histogram.cu"
target datalayout = "e-p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

%struct.Task = type { ptr, i64, ptr, i32 }

@local = external dso_local addrspace(3) global [0 x i32], align 4

; Function Attrs: convergent mustprogress noinline norecurse nounwind
define dso_local ptx_kernel void @histogram(ptr noundef readonly byval(%struct.Task) align 8 captures(none) %0) local_unnamed_addr #0 {
  %2 = tail call noundef i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %3 = getelementptr inbounds nuw i8, ptr %0, i64 24
  %4 = load i32, ptr %3, align 8, !tbaa !11
  %5 = icmp slt i32 %2, %4
  %6 = tail call noundef i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
  br i1 %5, label %19, label %7

7:                                                ; preds = %19, %1
  tail call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %8 = tail call noundef i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %9 = mul i32 %8, %6
  %10 = add i32 %9, %2
  %11 = zext i32 %10 to i64
  %12 = getelementptr inbounds nuw i8, ptr %0, i64 8
  %13 = load i64, ptr %12, align 8, !tbaa !17
  %14 = icmp sgt i64 %13, %11
  br i1 %14, label %15, label %27

15:                                               ; preds = %7
  %16 = tail call noundef i32 @llvm.nvvm.read.ptx.sreg.nctaid.x()
  %17 = mul i32 %16, %6
  %18 = zext i32 %17 to i64
  br label %32

19:                                               ; preds = %1, %19
  %20 = phi i32 [ %23, %19 ], [ %2, %1 ]
  %21 = sext i32 %20 to i64
  %22 = getelementptr inbounds i32, ptr addrspacecast (ptr addrspace(3) @local to ptr), i64 %21
  store i32 0, ptr %22, align 4, !tbaa !6
  %23 = add i32 %20, %6
  %24 = icmp slt i32 %23, %4
  br i1 %24, label %19, label %7, !llvm.loop !18

25:                                               ; preds = %32
  %26 = load i32, ptr %3, align 8, !tbaa !11
  br label %27

27:                                               ; preds = %25, %7
  %28 = phi i32 [ %26, %25 ], [ %4, %7 ]
  tail call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %29 = icmp slt i32 %2, %28
  br i1 %29, label %30, label %46

30:                                               ; preds = %27
  %31 = getelementptr inbounds nuw i8, ptr %0, i64 16
  br label %47

32:                                               ; preds = %15, %32
  %33 = phi i64 [ %11, %15 ], [ %43, %32 ]
  %34 = load ptr, ptr %0, align 8, !tbaa !20
  %35 = getelementptr inbounds nuw i8, ptr %34, i64 %33
  %36 = load i8, ptr %35, align 1, !tbaa !21
  %37 = zext i8 %36 to i32
  %38 = load i32, ptr %3, align 8, !tbaa !11
  %39 = srem i32 %37, %38
  %40 = zext nneg i32 %39 to i64
  %41 = getelementptr inbounds nuw i32, ptr addrspacecast (ptr addrspace(3) @local to ptr), i64 %40
  %42 = atomicrmw add ptr %41, i32 1 seq_cst, align 4
  %43 = add nuw nsw i64 %33, %18
  %44 = load i64, ptr %12, align 8, !tbaa !17
  %45 = icmp slt i64 %43, %44
  br i1 %45, label %32, label %25, !llvm.loop !22

46:                                               ; preds = %47, %27
  ret void

47:                                               ; preds = %30, %47
  %48 = phi i32 [ %2, %30 ], [ %55, %47 ]
  %49 = load ptr, ptr %31, align 8, !tbaa !23
  %50 = sext i32 %48 to i64
  %51 = getelementptr inbounds i32, ptr %49, i64 %50
  %52 = getelementptr inbounds i32, ptr addrspacecast (ptr addrspace(3) @local to ptr), i64 %50
  %53 = load i32, ptr %52, align 4, !tbaa !6
  %54 = atomicrmw add ptr %51, i32 %53 seq_cst, align 4
  %55 = add i32 %48, %6
  %56 = load i32, ptr %3, align 8, !tbaa !11
  %57 = icmp slt i32 %55, %56
  br i1 %57, label %47, label %46, !llvm.loop !24
}

; Function Attrs: convergent nocallback nounwind
declare void @llvm.nvvm.barrier.cta.sync.aligned.all(i32) #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.nvvm.read.ptx.sreg.tid.x() #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 1, 1025) i32 @llvm.nvvm.read.ptx.sreg.ntid.x() #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 2147483647) i32 @llvm.nvvm.read.ptx.sreg.ctaid.x() #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 1, -2147483648) i32 @llvm.nvvm.read.ptx.sreg.nctaid.x() #2

attributes #0 = { convergent mustprogress noinline norecurse nounwind "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="sm_80" "target-features"="+ptx88,+sm_80" "uniform-work-group-size"="true" }
attributes #1 = { convergent nocallback nounwind }
attributes #2 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }

!llvm.module.flags = !{!0, !1, !2, !3}
!llvm.ident = !{!4, !5}
!llvm.errno.tbaa = !{!6}
!nvvmir.version = !{!10}

!0 = !{i32 2, !"SDK Version", [2 x i32] [i32 12, i32 9]}
!1 = !{i32 1, !"wchar_size", i32 4}
!2 = !{i32 4, !"nvvm-reflect-ftz", i32 0}
!3 = !{i32 7, !"frame-pointer", i32 2}
!4 = !{!"Debian clang version 22.1.8 (1~deb12u1)"}
!5 = !{!"clang version 3.8.0 (tags/RELEASE_380/final)"}
!6 = !{!7, !7, i64 0}
!7 = !{!"int", !8, i64 0}
!8 = !{!"omnipotent char", !9, i64 0}
!9 = !{!"Simple C++ TBAA"}
!10 = !{i32 2, i32 0}
!11 = !{!12, !7, i64 24}
!12 = !{!"_ZTS4Task", !13, i64 0, !15, i64 8, !16, i64 16, !7, i64 24}
!13 = !{!"p1 omnipotent char", !14, i64 0}
!14 = !{!"any pointer", !8, i64 0}
!15 = !{!"long", !8, i64 0}
!16 = !{!"p1 int", !14, i64 0}
!17 = !{!12, !15, i64 8}
!18 = distinct !{!18, !19}
!19 = !{!"llvm.loop.mustprogress"}
!20 = !{!12, !13, i64 0}
!21 = !{!8, !8, i64 0}
!22 = distinct !{!22, !19}
!23 = !{!12, !16, i64 16}
!24 = distinct !{!24, !19}
